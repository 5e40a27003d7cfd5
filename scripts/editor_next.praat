# In a TextGrid's editor: select the next flagged vowel, and say why it is flagged.
include marks.proc

@stepInEditor: 1
