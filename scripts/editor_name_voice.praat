# In a TextGrid's editor: give a name to all the turns of one voice.
include turns.proc

@turnInEditor
@requireVoices
editor
    beginPause: "Name a voice"
        optionMenu: "Voice", max (turnInEditor.voice, 1)
            @offerVoices
        sentence: "New name", ""
        comment: "Only if the name is another voice's, and both are one person:"
        boolean: "Join the two voices", 0
    clicked = endPause: "Cancel", "OK", 2, 1
if clicked = 2
    @requireName: new_name$
    name$ = findVoice.name$
    if findVoice.voice and findVoice.voice <> voice and not join_the_two_voices
        exitScript: "Another voice is called ", name$, " already. Choose another name or, if both are one ",
        ... "person, tick ""Join the two voices"".", newline$
    endif
    @resume
    @nameVoice: voice, name$
    selectObject: leaveEditor.selection#
endif
