"""A population: its members, the conditions to which they are matched, and the model fitted to them."""
