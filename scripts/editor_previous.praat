# In a TextGrid's editor: select the flagged vowel before this place, and say why it is flagged.
include marks.proc

@stepInEditor: -1
