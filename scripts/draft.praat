# A new TextGrid with machine-made marks. A selected TextGrid lends it its turns, exclusions and notes.
form voxlib: Draft segmentation
    comment An English transcript gives words and phones; none, vowel nuclei.
    infile Transcript
    optionmenu Template 1
        option default
        option two-speakers
        option vowels
    sentence Own_template_file
    comment Only where there is a choice:
    integer Channel 0 (= the only one)
    sentence Turn
    comment To use a file instead of the selection:
    sentence Sound_file
endform
include python.proc

@begin: "draft"
@setFile: "transcript", transcript$
@set: "template", template$
@set: "own_template", own_template_file$
@setChoices: "", channel, turn$, "", ""
@sendRecording: sound_file$, 0
@finish
