# Compare the two selected sounds, each with the selected TextGrid of its name.
form voxlib: Compare
    optionmenu Questioned_is 1
        option the upper sound
        option the lower sound
    comment The population's manifest. Without one there are distances, but no likelihood ratio.
    infile Population
    folder Results_folder
    boolean Open_the_report 1
    comment Needed only where there are several channels or speakers, or for other settings:
    integer Questioned_channel 0 (= the only one)
    sentence Questioned_turn
    integer Known_channel 0 (= the only one)
    sentence Known_turn
    sentence Tier
    sentence Inventory
    sentence Settings_file
    comment To use files instead of the selection:
    sentence Questioned_file
    sentence Known_file
endform
include python.proc

@begin: "compare"
@setPath: "population", population$
@setPath: "out", results_folder$
@set: "open", string$ (open_the_report)
@set: "settings", settings_file$
@setChoices: "questioned.", questioned_channel, questioned_turn$, tier$, inventory$
@setChoices: "known.", known_channel, known_turn$, tier$, inventory$
if questioned_file$ <> "" and known_file$ <> ""
    @set: "questioned.file", questioned_file$
    @set: "known.file", known_file$
elsif questioned_file$ + known_file$ <> "" or sounds <> 2 or grids <> 2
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
