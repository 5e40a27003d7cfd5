"""A case: screening its recordings, and weighing them with a population's model. Numbers and codes only."""
