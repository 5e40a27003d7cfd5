# The only script that saves the evidence, runs a program or deletes files. python.proc calls it.
#
# Praat 7 asks for trust in a script, and remembers the answer until it quits. So there is one question for
# all of voxlib's commands, and it comes before anything is saved.
form voxlib
    sentence Step
    real Job 0
endform
work$ = defaultDirectory$ + "/work/"
job$ = work$ + fixed$ (job, 0)

if step$ = "ask for trust"
    askForTrust ()
elsif step$ = "send"
    @save
    @runPython
elsif step$ = "tidy"
    files$# = fileNames$# (job$ + "-*")
    for i to size (files$#)
        deleteFile: work$ + files$# [i]
    endfor
endif

# The selected request, and the objects that it names. Python reports an object that could not be saved.
procedure save
    .request = selected ("Table")
    # An untrusted Praat 7 saves an object before it complains, but this makes it stop first.
    deleteFile: job$ + "-reply"
    Save as binary file: job$ + "-request"
    for .row to object [.request].nrow
        if endsWith (object$ [.request, .row, "key"], ".saved")
            .object = object [.request, .row, "value"]
            selectObject: .object
            nocheck Save as binary file: job$ + "-sent" + string$ (.object)
        endif
    endfor
    removeObject: .request
endproc

# Whether it worked is told by the reply, since some Praats hide a program's failure.
procedure runPython
    .python$ = readFile$ ("python.txt")
    if windows and praatVersion < 7000
        # Older Praats have no runSubprocess on Windows. To cmd.exe, a percent sign is special even within quotes.
        .command$ = """" + .python$ + """ -E -P -X utf8 -m voxlib praat answer """ + job$ + """"
        nocheck runSystem: """" + replace$ (.command$, "%", """^%""", 0) + """"
    else
        nocheck runSubprocess: .python$, "-E", "-P", "-X", "utf8", "-m", "voxlib", "praat", "answer", job$
    endif
endproc
