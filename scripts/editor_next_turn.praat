# In a TextGrid's editor: select and play the next turn of the voice whose turn is selected.
include turns.proc

@turnInEditor
@requireVoices
if not turnInEditor.voice
    exitScript: "Click in a labelled turn first, to say which voice you mean.", newline$
endif
@nextTurn: turnInEditor.voice, turnInEditor.turn
start = turnStart [nextTurn.turn]
end = turnEnd [nextTurn.turn]
editor
    Zoom: start - 1, end + 1
    Select: start, end
    Play: start, end
endeditor
