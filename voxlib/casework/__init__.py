"""Populations, trials, cases, their reports and their audit trail."""
