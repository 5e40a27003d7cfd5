"""The Python side of the Praat plug-in."""
