# A PDF with the spectrogram and rival tracks of each flagged vowel.
form voxlib: Review sheet
    folder Results_folder
    boolean Open_the_sheet 1
    comment Only where there is a choice:
    integer Channel 0 (= the only one)
    sentence Turn
    sentence Tier
    sentence Inventory
    comment To use a file instead of the selection:
    sentence Sound_file
endform
include python.proc

@begin: "review"
@setFolder: "out", results_folder$
@set: "open", string$ (open_the_sheet)
@setChoices: "", channel, turn$, tier$, inventory$
@sendRecording: sound_file$, 1
@finish
