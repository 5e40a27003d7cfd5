# Compare the two selected sounds, each with the selected TextGrid of its name.
form voxlib: Compare
    optionmenu Questioned_is 1
        option the upper sound
        option the lower sound
    comment Without a population's manifest there is no likelihood ratio.
    infile Population
    folder Results_folder
    boolean Open_the_report 1
    comment Optional. Questioned on the left, known on the right:
    integer left_Channel 0 (= only)
    integer right_Channel 0 (= only)
    sentence left_Turn
    sentence right_Turn
    sentence left_Tier
    sentence right_Tier
    sentence left_Inventory
    sentence right_Inventory
    sentence left_Condition
    sentence right_Condition
    sentence left_File_(not_the_selection)
    sentence right_File_(not_the_selection)
    sentence Settings_file
endform
include python.proc

@begin: "compare"
@setFile: "population", population$
@setFolder: "out", results_folder$
@set: "open", string$ (open_the_report)
@set: "settings", settings_file$
@setChoices: "questioned.", left_Channel, left_Turn$, left_Tier$, left_Inventory$
@setChoices: "known.", right_Channel, right_Turn$, right_Tier$, right_Inventory$
@set: "questioned.condition", left_Condition$
@set: "known.condition", right_Condition$
if left_File$ <> "" and right_File$ <> ""
    @set: "questioned.file", left_File$
    @set: "known.file", right_File$
elsif left_File$ + right_File$ <> "" or sounds <> 2 or grids <> 2
    exitScript: "Select two sounds and their two TextGrids, or name two files.", newline$
else
    sentName$ = ""
    @sendPair: "questioned.", sound [questioned_is]
    @sendPair: "known.", sound [3 - questioned_is]
endif
writeInfoLine: "Comparing. Praat does not respond until this is done, which can take minutes with a population."
@finish

procedure sendPair: .role$, .sound
    selectObject: .sound
    .name$ = extractLine$ (selected$ (), " ")
    .matches = 0
    for .i to grids
        selectObject: grid [.i]
        if selected$ ("TextGrid") = .name$
            .matches += 1
            .grid = grid [.i]
        endif
    endfor
    if .matches <> 1 or .name$ = sentName$
        selectObject: selection#
        exitScript: "Which TextGrid belongs to ", .name$, " is not clear. Give each sound a name of its own, ",
        ... "and its TextGrid the same name.", newline$
    endif
    sentName$ = .name$
    @send: .role$ + "sound", .sound, 1
    @send: .role$ + "grid", .grid, 1
endproc
