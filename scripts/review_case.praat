# Review a case's exhibits as the case will measure them, and make a Table of flagged vowels for each.
form voxlib: Review case
    comment A case is reviewed from its files: save your TextGrids first.
    folder Case_folder
    boolean Open_the_sheet 1
endform
include python.proc

@begin: "review case"
@setFolder: "folder", case_folder$
@set: "open", string$ (open_the_sheet)
@finish
