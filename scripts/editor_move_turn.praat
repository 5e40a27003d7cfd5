# In a TextGrid's editor: give the turn in the middle of the selection to another voice, or to nobody.
include turns.proc

@turnInEditor
turn = turnInEditor.turn
editor
    beginPause: "Move turn"
        comment: "The turn from " + fixed$ (turnStart [turn], 2) + " to " + fixed$ (turnEnd [turn], 2) + " s now belongs to "
        ... + if turnInEditor.voice then voiceName$ [turnInEditor.voice] else "nobody" fi + "."
        optionMenu: "Move to", if turnInEditor.voice = 1 then 2 else 1 fi
            @offerVoices
            option: "nobody (remove its label)"
        sentence: "Or to a new voice", ""
    clicked = endPause: "Cancel", "OK", 2, 1
if clicked = 2
    if or_to_a_new_voice$ <> ""
        @requireName: or_to_a_new_voice$
        name$ = findVoice.name$
    else
        name$ = if move_to > voices then "" else voiceName$ [move_to] fi
    endif
    @resume
    now = Get interval at time: turnsTier, (leaveEditor.start + leaveEditor.end) / 2
    if max (now, 1) <> turn
        exitScript: "Another turn was selected while the form was open, so nothing was moved. Choose the command again.", newline$
    endif
    Set interval text: turnsTier, turn, name$
    selectObject: leaveEditor.selection#
endif
