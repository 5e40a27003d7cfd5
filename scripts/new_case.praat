# Lay out a folder for a new case.
form voxlib: New case
    folder Case_folder
    boolean Open_the_case_file 1
endform
include python.proc

@begin: "new case"
@setFolder: "folder", case_folder$
@set: "open", string$ (open_the_case_file)
@finish
