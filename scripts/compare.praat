# Compare two recordings, and wait for the result.
form voxlib: Compare
include compare_fields.proc
endform
i_hear_one_speaker_in = 1
include compare.proc
