# The menu's Compare. Praat stays free while it runs.
form voxlib: Compare
include compare_fields.proc
    optionmenu I_hear_one_speaker_in 1
        option (no declaration)
        option the questioned sound
        option the known sound
        option each of the two sounds
endform
background = 1
include compare.proc
