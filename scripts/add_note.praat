# What the editor's "Exclude vowel" and "Set vowel's ceiling" do, without an editor.
form voxlib: Add note
    real Start_(s) 0
    real End_(s) 0
    sentence Note exclude
    comment To write a copy of a file instead of changing the selected TextGrid:
    infile TextGrid_file
    outfile New_file
endform
include marks.proc

fromFile = not index_regex (textGrid_file$, "(^|[/\\])$")
if fromFile
    if fileReadable (new_file$)
        exitScript: new_file$, ": is there already. Name a new file.", newline$
    endif
    Read from file: textGrid_file$
endif
@addNote: start, end, note$
if fromFile
    Save as text file: new_file$
endif
