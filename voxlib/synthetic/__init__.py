"""Synthetic voices for the demo and the tests."""
