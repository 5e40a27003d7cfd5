"""Leaving out of both sides of a question the sounds that they share, before anything is measured."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from voxlib.acoustics.network import Network
from voxlib.cache import Arrays, key
from voxlib.casework.screening import Question, copies_of
from voxlib.population.summary import RecordingSummary, summarise
from voxlib.recordings.detection.shared_sounds import shared_sounds
from voxlib.recordings.detection.sound_prints import SoundPrint
from voxlib.recordings.model import Recording
from voxlib.recordings.spans import Spans, merge
from voxlib.runner import Runner

Pair = tuple[RecordingSummary, RecordingSummary]
#: The times in each recording that are to be left out.
Cuts = dict[RecordingSummary, Spans]


def without_shared_sounds(
    questions: Sequence[Question], runner: Runner, network: Network | None, *, one_report: bool
) -> list[Question]:
    """The same questions, in which each recording has lost the speech that lies under a shared sound.

    The summaries need their sound prints. In `one_report` a recording is shown once, so it loses the same
    stretches in every question.
    """
    runner = runner.frugal(max(one.longest for one in questions) if one_report else 0)
    found = _search(questions, runner)
    if one_report:
        cuts = [_cuts(questions, found)] * len(questions)
    else:
        cuts = [_cuts([question], found) for question in questions]
    recordings = [{one: _cut(one.recording, spans) for one, spans in own.items()} for own in cuts]
    originals = {recording: one for own in recordings for one, recording in own.items()}
    summaries = {
        # Copies are still sought in all of the speech.
        new.recording: replace(new, fingerprint=originals[new.recording].fingerprint)
        for new in summarise(list(originals), runner, network)
    }
    changed = []
    for question, own in zip(questions, recordings, strict=True):
        questioned, *known = (summaries[own[one]] if one in own else one for one in question.recordings)
        changed.append(Question(questioned, tuple(known)))
    return changed


def _search(questions: Sequence[Question], runner: Runner) -> dict[Pair, tuple[Spans, Spans]]:
    """The times of the shared sounds in each pair that has any. A copy is left for the screen to refuse."""
    against: dict[RecordingSummary, dict[RecordingSummary, None]] = defaultdict(dict)
    for question in questions:
        against[question.questioned] |= dict.fromkeys(question.known)
    jobs = [(_print_of(one), [*map(_print_of, known)]) for one, known in against.items()]
    keys = [key("shared sounds", one.key, [each.key for each in known]) for one, known in against.items()]
    results = runner.cached(_shared_with, jobs, keys, task="Seeking shared sounds")
    return {
        (questioned, one): (result[f"questioned {number}"], result[f"known {number}"])
        for (questioned, known), result in zip(against.items(), results, strict=True)
        for number, one in enumerate(known)
        if f"known {number}" in result and not copies_of(questioned, [one])
    }


def _print_of(summary: RecordingSummary) -> SoundPrint:
    assert summary.sound_print
    return summary.sound_print


def _shared_with(job: tuple[SoundPrint, Sequence[SoundPrint]]) -> Arrays:
    questioned, known = job
    found: Arrays = {}
    for number, one in enumerate(known):
        ours, theirs = shared_sounds(questioned, one)
        if len(ours) or len(theirs):
            found |= {f"questioned {number}": ours, f"known {number}": theirs}
    return found


def _cuts(questions: Sequence[Question], found: dict[Pair, tuple[Spans, Spans]]) -> Cuts:
    """All that each recording shares with the other side of any of these questions."""
    rows: dict[RecordingSummary, list[list[float]]] = defaultdict(list)
    for pair in ((question.questioned, one) for question in questions for one in question.known):
        for one, spans in zip(pair, found.get(pair, ()), strict=False):
            rows[one] += spans.tolist()
    return {one: merge(own) for one, own in rows.items() if own}


def _cut(recording: Recording, spans: Spans) -> Recording:
    shared = merge([*recording.shared, *spans]).tolist()
    return replace(recording, shared=tuple((start, end) for start, end in shared))
