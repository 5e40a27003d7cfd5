# Measure the selected sound and TextGrid into Tables.
form voxlib: Measure
    comment Optional, for CSV files and a workbook:
    sentence Results_folder
    comment Only where there is a choice:
    integer Channel 0 (= the only one)
    sentence Turn
    sentence Tier
    sentence Inventory
    comment To use a file instead of the selection:
    sentence Sound_file
endform
include python.proc

@begin: "measure"
@set: "out", results_folder$
@setChoices: "", channel, turn$, tier$, inventory$
@sendRecording: sound_file$, 1
@finish
