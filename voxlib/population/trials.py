"""Which population recordings are compared with which, and the folds that keep those trials honest."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from validation.arrays import Bools, Ints
from validation.folds import assign_folds
from validation.precision import independent_groups
from voxlib.population.ladders import shared_channel_of
from voxlib.population.members import Member

#: Past this many pairs of recordings, the speakers are split into panels and compared only within those.
MOST_PAIRS = 250_000
_LEAST_PANEL = 12


@dataclass(frozen=True)
class Pairs:
    """Every cross-session pair of a questioned and a known recording that is scored."""

    questioned: Sequence[Member]
    known: Sequence[Member]
    #: Each speaker's fold and panel.
    folds: Mapping[str, int]
    panels: Mapping[str, int]
    #: Positions in `questioned` and in `known`, sorted.
    rows: Ints
    columns: Ints

    @classmethod
    def of(
        cls,
        questioned: Sequence[Member],
        known: Sequence[Member],
        *,
        folds: int,
        seed: int,
        shared_channel: bool = False,
    ) -> "Pairs":
        """With `shared_channel`, only speakers who are given the same room or line are compared."""
        sessions = defaultdict(set)
        for member in (*questioned, *known):
            sessions[member.speaker].add(member.session)
        speakers, strata = list(sessions), {name: min(len(own), 4) for name, own in sessions.items()}
        count = min(math.ceil(len(questioned) * len(known) / MOST_PAIRS), len(speakers) // _LEAST_PANEL)
        panels = dict.fromkeys(speakers, 0)
        if count > 1:
            panels = assign_folds(speakers, folds=count, seed=seed + 1, strata=strata)
        members, split = [*questioned, *known], [len(questioned)]
        panel_q, panel_k = np.split(np.array([panels[one.speaker] for one in members]), split)
        session_q, session_k = np.split(_codes([f"{one.speaker}\n{one.session}" for one in members]), split)
        file_q, file_k = np.split(_codes([one.summary.sha256 for one in members]), split)
        room_q, room_k = np.split(
            np.array([shared_channel_of(one) if shared_channel else 0 for one in members]), split
        )
        found = []
        for panel in range(max(count, 1)):
            grid = np.meshgrid(np.flatnonzero(panel_q == panel), np.flatnonzero(panel_k == panel))
            rows, columns = (axis.ravel() for axis in grid)
            apart = (session_q[rows] != session_k[columns]) & (file_q[rows] != file_k[columns])
            scored = apart & (room_q[rows] == room_k[columns])
            found.append(rows[scored] * len(known) + columns[scored])
        rows, columns = np.divmod(np.sort(np.concatenate(found)), len(known))
        folded = assign_folds(speakers, folds=folds, seed=seed, strata=strata)
        return cls(questioned, known, folded, panels, rows, columns)

    @property
    def sampled(self) -> bool:
        return max(self.panels.values()) > 0

    def find(self, rows: Ints, columns: Ints) -> Ints:
        """The position of each pair, or -1 if it is not scored."""
        codes, wanted = self.rows * len(self.known) + self.columns, rows * len(self.known) + columns
        places = np.searchsorted(codes, wanted).clip(max=len(codes) - 1)
        return np.where(codes[places] == wanted, places, -1)


@dataclass(frozen=True)
class Models:
    """Known speakers' models, each of one recording from each of several consecutive sessions."""

    #: Positions among the known recordings: (models, sessions).
    recordings: Ints
    #: Whether a model is among those of its speaker that share no session with each other.
    separate: Bools
    #: For each speaker and session, the separate model that holds it, or else the session itself.
    units: Mapping[tuple[str, str], str]

    @classmethod
    def of(cls, known: Sequence[Member], sessions: int) -> "Models":
        if sessions == 1:
            return cls(np.arange(len(known))[:, None], np.ones(len(known), bool), {})
        firsts: dict[str, dict[str, int]] = defaultdict(dict)
        for position, member in enumerate(known):
            firsts[member.speaker].setdefault(member.session, position)
        recordings, separate, units = [], [], dict[tuple[str, str], str]()
        for speaker, own in firsts.items():
            names, positions = list(own), list(own.values())
            for start in range(len(own) if len(own) > sessions else int(len(own) == sessions)):
                recordings.append([positions[(start + step) % len(own)] for step in range(sessions)])
                separate.append(start % sessions == 0 and start + sessions <= len(own))
                if separate[-1]:
                    units |= {(speaker, name): names[start] for name in names[start : start + sessions]}
        return cls(np.array(recordings), np.array(separate), units)


@dataclass(frozen=True)
class Trials:
    """Each questioned recording against each known speaker's model that lacks its session."""

    pairs: Pairs
    models: Models
    #: For each trial, its questioned recording, its model, and its pairs (trials, sessions).
    row: Ints
    model: Ints
    parts: Ints

    @classmethod
    def of(cls, pairs: Pairs, sessions: int, *, both_ways: bool) -> "Trials":
        """Without `both_ways`, the two sides are the same recordings and each pair counts once."""
        models = Models.of(pairs.known, sessions)
        starting = np.full(len(pairs.known), -1)
        starting[models.recordings[:, 0]] = np.arange(len(models.recordings))
        used = (starting[pairs.columns] >= 0) & (both_ways | (pairs.rows > pairs.columns))
        row, model = pairs.rows[used], starting[pairs.columns[used]]
        parts = pairs.find(row[:, None], models.recordings[model])
        whole = (parts >= 0).all(axis=1)
        return cls(pairs, models, row[whole], model[whole], parts[whole])

    @property
    def column(self) -> Ints:
        """The first known recording of each trial's model."""
        return self.models.recordings[self.model, 0]

    @cached_property
    def speakers(self) -> tuple[Any, Any]:
        """Each trial's questioned and known speaker, as categoricals."""
        names = list(self.pairs.folds)
        return (
            pd.Categorical([one.speaker for one in self.pairs.questioned], names).take(self.row),
            pd.Categorical([one.speaker for one in self.pairs.known], names).take(self.column),
        )

    @cached_property
    def same(self) -> Bools:
        return self.speakers[0].codes == self.speakers[1].codes

    @cached_property
    def names(self) -> tuple[Any, Any]:
        """Each trial's questioned recording and known recordings, as the manifest gives them."""
        known = [
            " + ".join(self.pairs.known[at].summary.name for at in one) for one in self.models.recordings
        ]
        return (
            pd.Categorical([one.summary.name for one in self.pairs.questioned]).take(self.row),
            pd.Categorical(known).take(self.model),
        )

    @cached_property
    def groups(self) -> Ints:
        """The number of each trial's group of non-overlapping repeats, or -1."""
        members = [*self.pairs.questioned, *self.pairs.known]
        units = np.array([self.models.units.get((one.speaker, one.session), one.session) for one in members])
        questioned, known = np.split(np.unique(units, return_inverse=True)[1], [len(self.pairs.questioned)])
        used, groups = self.models.separate[self.model], np.full(len(self.row), -1)
        first, second = (side.codes[used] for side in self.speakers)
        groups[used] = independent_groups(first, second, questioned[self.row[used]], known[self.column[used]])
        return groups


def _codes(names: Sequence[str]) -> Ints:
    return np.unique(names, return_inverse=True)[1]
