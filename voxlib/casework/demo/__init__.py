"""Synthetic voices, and the demo that runs on them."""
