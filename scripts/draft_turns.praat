# A new TextGrid that says who speaks when. A selected TextGrid lends it all of its other tiers.
form voxlib: Draft turns
    comment The speaker network is used if it is installed.
    integer Number_of_speakers 0 (= automatic)
    comment Optional. Prefixes such as CALLER: in a transcript name the turns.
    infile Transcript
    sentence Speaker_network_file
    comment Only where there is a choice:
    integer Channel 0 (= the only one)
    comment To use a file instead of the selection:
    sentence Sound_file
endform
include python.proc

@begin: "turns"
@set: "speakers", if number_of_speakers then string$ (number_of_speakers) else "auto" fi
@setFile: "transcript", transcript$
@set: "model", speaker_network_file$
@setChoices: "", channel, "", "", ""
@sendRecording: sound_file$, 0
@finish
