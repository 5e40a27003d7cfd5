"""A function for each command: it reads the user's files, has the work done, and publishes the results."""
