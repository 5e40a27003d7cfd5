# Praat runs this when it starts. It adds voxlib's commands to the menus.

procedure fixed: .title$, .script$
    Add menu command: "Objects", "Praat", .title$, "", 1, .script$
endproc

procedure inEditor: .title$, .script$
    Add menu command: "TextGridEditor", "Interval", .title$, "", 0, .script$
endproc

# Praat 6.3 would show it as a command.
procedure lineInEditor: .name$
    if praatVersion >= 7000
        @inEditor: "-- voxlib " + .name$ + " --", ""
    endif
endproc

procedure action: .sounds, .grids, .title$, .script$
    Add action command: sound$, .sounds, grid$, .grids, "", 0, .title$, "", .script$ <> "", .script$
endproc

Add menu command: "Objects", "Praat", "voxlib", "", 0, ""
@fixed: "New case...", "new_case.praat"
@fixed: "Review case...", "review_case.praat"
@fixed: "Run case...", "start_case.praat"
@fixed: "Open report...", "open_report.praat"
@fixed: "Verify results...", "start_verify.praat"

@lineInEditor: "turns"
@inEditor: "Hear a voice...", "editor_hear_voice.praat"
@inEditor: "Next turn of this voice", "editor_next_turn.praat"
@inEditor: "Name a voice...", "editor_name_voice.praat"
@inEditor: "Move turn...", "editor_move_turn.praat"
@lineInEditor: "vowels"
@inEditor: "Next flagged vowel", "editor_next.praat"
@inEditor: "Previous flagged vowel", "editor_previous.praat"
@inEditor: "Exclude vowel...", "editor_exclude.praat"
@inEditor: "Set vowel's ceiling...", "editor_ceiling.praat"

for long from 0 to 1
    sound$ = if long then "LongSound" else "Sound" fi
    grid$ = ""
    @action: 1, 0, "voxlib -", ""
    @action: 1, 0, "New TextGrid from template...", "new_textgrid.praat"
    @action: 1, 0, "Draft turns...", "draft_turns.praat"
    @action: 1, 0, "Draft segmentation...", "draft.praat"
    grid$ = "TextGrid"
    @action: 0, 0, "voxlib -", ""
    @action: 1, 1, "Draft turns...", "draft_turns.praat"
    @action: 1, 1, "Draft segmentation...", "draft.praat"
    @action: 1, 1, "Tally vowels...", "tally.praat"
    @action: 1, 1, "Measure...", "measure.praat"
    @action: 1, 1, "Review sheet...", "review.praat"
    @action: 2, 2, "Compare...", "start_compare.praat"
endfor
Add action command: "TextGrid", 1, "", 0, "", 0, "voxlib -", "", 0, ""
Add action command: "TextGrid", 1, "", 0, "", 0, "Tally vowels...", "", 1, "tally.praat"
Add action command: "LongSound", 1, "Sound", 1, "TextGrid", 2, "voxlib -", "", 0, ""
Add action command: "LongSound", 1, "Sound", 1, "TextGrid", 2, "Compare...", "", 1, "start_compare.praat"
