# In a TextGrid's editor: note the formant ceiling with which the selected vowel must be measured.
form voxlib: Set vowel's ceiling
    comment The report lists the vowel, with your ceiling.
    natural Formant_ceiling_(Hz) 5500
endform
include marks.proc

@noteInEditor: "ceiling=" + string$ (formant_ceiling)
