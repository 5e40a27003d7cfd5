"""Tables and folders that list recordings."""
