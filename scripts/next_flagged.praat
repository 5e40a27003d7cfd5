# What the editor's "Next flagged vowel" says, without an editor. A file is measured first.
form voxlib: Next flagged vowel
    real After_(s) 0
    comment To use a file instead of the selected TextGrid:
    sentence Sound_file
endform
include python.proc
include marks.proc

if sound_file$ <> ""
    @begin: "measure"
    @sendRecording: sound_file$, 1
    @finish
    @findFlagged: selected ("Table", -1), after, 1
else
    @flaggedTable: selected ("TextGrid")
    @findFlagged: flaggedTable.table, after, 1
endif
