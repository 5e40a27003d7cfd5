"""The relevant population: its recordings, and how they are made like a case's."""
