import pandas as pd
import pytest


@pytest.fixture
def rows(voices):
    """The synthetic population's manifest as a table with absolute paths, to change and to save."""
    table = pd.read_csv(voices.manifest, dtype=str)
    return table.assign(audio=[str(voices.manifest.parent / name) for name in table["audio"]])


@pytest.fixture
def saved(tmp_path):
    """Save a table as a manifest, and return its path."""

    def save(table, name="manifest.csv"):
        table.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return save
