# The menu's Verify results. Praat stays free while it runs.
background = 1
include verify.praat
