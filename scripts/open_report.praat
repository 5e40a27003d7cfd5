# Show a report in the computer's PDF viewer.
form voxlib: Open report
    comment The folder of a case or of results. Leave it empty for the latest report made from Praat.
    folder Folder
endform
include python.proc

@begin: "open report"
@setPath: "folder", folder$
@finish
