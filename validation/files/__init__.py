"""Tables, TOML files, results folders and baselines."""
