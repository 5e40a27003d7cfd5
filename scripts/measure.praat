# Measure the selected sound and TextGrid into Tables.
form voxlib: Measure
    comment To save CSV files and a workbook as well, choose a folder:
    folder Results_folder
    comment Needed only where there are several channels, speakers, tiers or alphabets:
    integer Channel 0 (= the only one)
    sentence Turn
    sentence Tier
    sentence Inventory
    comment To use a file instead of the selection:
    sentence Sound_file
endform
include python.proc

@begin: "measure"
@setPath: "out", results_folder$
@setChoices: "", channel, turn$, tier$, inventory$
@sendRecording: sound_file$, 1
@finish
