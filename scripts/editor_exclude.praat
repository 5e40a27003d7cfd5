# In a TextGrid's editor: note that the selected vowel must not be used.
form voxlib: Exclude vowel
    comment The report lists the vowel, with your reason.
    sentence Reason
endform
include marks.proc

# A semicolon would start another order.
@noteInEditor: if reason$ = "" then "exclude" else "exclude: " + replace$ (reason$, ";", ",", 0) fi
