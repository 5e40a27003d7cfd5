# Show a report in the computer's PDF viewer.
form voxlib: Open report
    comment A case or results. Empty: the latest report made from Praat.
    folder Folder
endform
include python.proc

@begin: "open report"
@setFolder: "folder", folder$
@finish
