# The menu's Run case. Praat stays free while it runs.
background = 1
include run_case.praat
