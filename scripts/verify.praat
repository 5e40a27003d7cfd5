# Check that a case or a comparison still gives the results that were reported.
form voxlib: Verify results
    comment The folder of a case or of a comparison:
    folder Folder
endform
include python.proc

@begin: "verify"
@setFolder: "folder", folder$
@finish
