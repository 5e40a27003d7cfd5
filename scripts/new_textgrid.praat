# A new, empty TextGrid for the selected sound.
form voxlib: New TextGrid from template
    optionmenu Template 1
        option default
        option two-speakers
        option vowels
    sentence Own_template_file
    comment To use a file instead of the selection:
    sentence Sound_file
endform
include python.proc

@begin: "new textgrid"
@set: "template", template$
@set: "own_template", own_template_file$
if sound_file$ = "" and sounds = 1
    @send: "sound", sound [1], 0
else
    @sendRecording: sound_file$, 0
endif
@finish
