"""Reading audio files of every kind, on the timeline that a TextGrid expects."""
