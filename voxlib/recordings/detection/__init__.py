"""The decision on what in a recording is speech."""
