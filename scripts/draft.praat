# A new TextGrid with machine-made marks. A selected TextGrid lends it its turns, exclusions and notes.
form voxlib: Draft segmentation
    comment With an English transcript, words and phones are aligned. Without, vowel nuclei are marked.
    infile Transcript
    optionmenu Template 1
        option default
        option two-speakers
        option vowels
    sentence Own_template_file
    comment Needed only where there are several channels, or to draft one speaker alone:
    integer Channel 0 (= the only one)
    sentence Turn
    comment To use a file instead of the selection:
    sentence Sound_file
endform
include python.proc

@begin: "draft"
@setPath: "transcript", transcript$
@set: "template", template$
@set: "own_template", own_template_file$
@setChoices: "", channel, turn$, "", ""
@sendRecording: sound_file$, 0
@finish
