"""One recording in, measurements out."""
