"""A case against a validated population: what is refused, and what is found."""
