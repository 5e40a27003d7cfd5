# The seconds marked of each vowel, and the labels that are not understood.
form voxlib: Tally vowels
    comment Only where there is a choice:
    sentence Turn
    sentence Tier
    sentence Inventory
    comment To use a file instead of the selection:
    sentence TextGrid_file
endform
include python.proc

@begin: "tally"
@setChoices: "", 0, turn$, tier$, inventory$
if textGrid_file$ <> ""
    @set: "file", textGrid_file$
elsif grids = 1
    @send: "grid", grid [1], 1
else
    exitScript: "Select one TextGrid, or name a file.", newline$
endif
@finish
