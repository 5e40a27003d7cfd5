# Run a case from its saved recordings and TextGrids.
form voxlib: Run case
    comment A case is run from its files: save your TextGrids first.
    folder Case_folder
    boolean Open_the_report 1
endform
include python.proc

@begin: "run case"
@setFolder: "folder", case_folder$
@set: "open", string$ (open_the_report)
@finish
