# In a TextGrid's editor: play one voice's turns in a row, starting at the selection.
include turns.proc

@turnInEditor
@requireVoices
editor
    beginPause: "Hear a voice"
        comment: "Its turns play in a row. Esc in the editor stops them."
        optionMenu: "Voice", max (turnInEditor.voice, 1)
            @offerVoices
        positive: "Seconds", "20"
    clicked = endPause: "Cancel", "Play", 2, 1
if clicked = 2
    @resume
    writeInfoLine: "Playing ", voiceName$ [voice], ":"
    turn = turnInEditor.turn - 1
    parts = 0
    repeat
        @nextTurn: voice, turn
        turn = nextTurn.turn
        end = min (turnEnd [turn], turnStart [turn] + seconds)
        seconds -= end - turnStart [turn]
        selectObject: leaveEditor.grid
        editor
            Select: turnStart [turn], end
            nocheck Extract selected sound (time from 0)
        endeditor
        if not numberOfSelected ("Sound")
            exitScript: "There is no sound to play. Select the sound with its TextGrid, and click on View & Edit.", newline$
        endif
        parts += 1
        part [parts] = selected ("Sound")
        appendInfoLine: "from ", fixed$ (turnStart [turn], 2), " to ", fixed$ (end, 2), " s"
    until seconds < 0.05 or parts = voiceTurns [voice]
    editor
        Select: leaveEditor.start, leaveEditor.end
    endeditor
    for i to parts
        plusObject: part [i]
    endfor
    parts# = selected# ()
    # The overlap fades each join, which would otherwise click.
    joined = Concatenate with overlap: 0.005
    removeObject: parts#
    asynchronous Play
    removeObject: joined
    selectObject: leaveEditor.selection#
endif
