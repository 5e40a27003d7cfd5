"""The one decision on what in a recording is speech. Every measurement and every report follows it.

The cues say which sounds are a speaking voice, and the level says where its words begin and end. Both are
judged within the telephone band and against the recording's own talk, so that neither the gain, nor a
telephone, nor another sound in the file changes the answer.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import binary_dilation, binary_propagation, maximum_filter1d

from validation.arrays import Bools, Floats, Ints
from voxlib.recordings.detection.cues import measure_cues
from voxlib.recordings.detection.sound_kinds import CERTAIN, CLEAR, RIVALS, Kind, speech_odds
from voxlib.recordings.detection.tones import tones_in
from voxlib.recordings.model import TELEPHONE, Speech
from voxlib.recordings.spans import Spans, contains, covered, intersect, merge, subtract, total, widen
from voxlib.recordings.spectra import decibels, power_spectra

WINDOW, HOP = 0.032, 0.02
#: Frames this many dB below the loudest are digital silence, and say nothing of the noise.
SILENT = 100.0
#: Pauses up to this many seconds belong to the speech around them, as stop closures do. As many seconds of a
#: longer pause are kept on each side of the speech, for its weak beginnings and ends.
_PAUSE = 0.3
#: A longer gap between two stretches of speech, in seconds, is no pause within the talk.
_LONGEST_PAUSE = 1.5
_SHORTEST = 0.06
#: Levels within this many dB of each other are steady. Nobody holds such a level for more than `_HELD` s.
_STEADY, _HELD = 5.0, 3.0
#: The dB by which speech stands above the noise: the least over even noise, the most over babble.
_MARGINS = (3.5, 7.5)
#: Speech reaches this many dB below its own loud frames.
_DEPTH = 28.0
#: The seconds of talk over which the noise is taken to be steady.
_NOISE_SPAN = 30.0
#: A sound is not speech if its log odds lie this far below the talk's median. Echo and noise blur the cues of
#: a whole recording, so the threshold follows the talk, within these limits.
_BELOW_TALK, _THRESHOLDS = 3.0, (-1.0, 3.5)
#: In a hall no moment is clearly speech, but the peaks of the level keep leaning that way, as music's do not.
#: They count as talk as their seconds and their share of all peaks rise through these ranges.
_LEANING_SECONDS, _LEANING_SHARE = (3.0, 6.0), (0.25, 0.45)
#: The most that one frame's log odds count, and the cost of a change between speech and another sound,
#: within the talk and in a pause.
_MOST_EVIDENCE, _SWITCH, _SWITCH_IN_PAUSE = 6.0, 40.0, 15.0
#: The cues reach 0.4 s to each side, so a sound passes for speech at its edges. A sound that is clearly no
#: speech, by this many log odds, is therefore followed for this many frames into the speech beside it.
_CLEARLY, _SPILL = 4.0, 18
#: The seconds that are kept on each side of a marked stretch, so that an analysis window fits there.
_AROUND_MARKS = 0.05
#: An unvoiced sound this many dB above the talk's loud frames is a bang.
_BANG = 12.0
#: The line is dead where it is this many dB quieter than the pauses of the talk.
_DEAD = 8.0


@dataclass(frozen=True)
class Activity:
    """What a recording holds when. Each value has rows of (start, end) in seconds."""

    #: Where someone speaks.
    spoken: Spans
    #: What is measured: the speech, and the first and last moments of the pauses beside it.
    used: Spans
    #: The pauses within the talk, in which the noise is measured.
    background: Spans
    #: All that is not used, by its kind.
    left_out: dict[Kind, Spans]

    @property
    def sounds(self) -> dict[Kind, Spans]:
        """What is left out other than pauses."""
        return {kind: spans for kind, spans in self.left_out.items() if kind != Kind.PAUSE}

    def without(self, shared: Spans) -> "Activity":
        """The same, less the times of a sound that another recording shares."""
        spoken, used, background = (
            subtract(own, shared) for own in (self.spoken, self.used, self.background)
        )
        lost = intersect(self.used, shared)
        return Activity(spoken, used, background, self.left_out | ({Kind.SHARED: lost} if len(lost) else {}))


def find_activity(speech: Speech, marked: Spans) -> Activity:
    """Decide what is speech inside `speech.spans`. The `marked` stretches are speech, whatever they hold."""
    marked = intersect(marked, speech.spans)
    times, level, key, steady = _levels(speech)
    odds, rival, voiced = _cues_at(speech, times)
    near_voice = maximum_filter1d(voiced, 7)
    tone = key | (steady & ~near_voice)  # One harmonic can hold most of a steady vowel's power.
    threshold = _threshold(odds, level)
    talk = (odds > threshold) | contains(marked, times)
    for _ in range(2):  # The second round takes its levels from between the first and last words alone.
        loud, top = _loud(level, talk)
        bang = (level > top + _BANG) & ~near_voice
        other = loud & (_other_sounds(odds - threshold, loud) | tone | bang)
        foreign = subtract(widen(_spans(times, other), HOP), widen(marked, _AROUND_MARKS))
        heard = subtract(_stretches(times, level, loud & ~other), foreign)
        spoken = intersect(merge(np.vstack([heard, marked])), speech.spans)
        if total(spoken) < _HELD:
            break
        talk = contains(subtract(merge(spoken, gap=_LONGEST_PAUSE), foreign), times)
    quiet = subtract(speech.spans, foreign)
    used = intersect(widen(spoken, _PAUSE), quiet)
    used = used[covered(spoken, *used.T) > 0]
    pauses = intersect(subtract(merge(spoken, gap=_LONGEST_PAUSE), spoken), quiet)
    if not len(pauses) and total(spoken) < _HELD:  # A single word has only the silence around it.
        pauses = subtract(used, spoken)
    kinds = np.where(tone, RIVALS.index(Kind.TONE), np.where(bang, RIVALS.index(Kind.NOISE), rival))
    floor = level[contains(pauses, times)]
    dead = level < (np.median(floor) - _DEAD if len(floor) else -SILENT)
    left_out = _named(
        subtract(speech.spans, used), times, np.where(other, kinds, -1), dead | (level < -SILENT)
    )
    return Activity(spoken, used, pauses, left_out)


def _levels(speech: Speech) -> tuple[Floats, Floats, Bools, Bools]:
    """Each frame's time, its level in dB, and whether it holds a key tone or a steady sinusoid."""
    parts = [(np.zeros(0), np.zeros(0, np.float32), np.zeros(0, bool), np.zeros(0, bool))]
    for times, power in power_spectra(speech, window=WINDOW, hop=HOP):
        band = power[:, round(TELEPHONE.low * WINDOW) : round(TELEPHONE.high * WINDOW)]
        parts.append((times, band.sum(axis=1), *tones_in(power, 1 / WINDOW)))
    times, power, key, steady = (np.concatenate(column) for column in zip(*parts, strict=True))
    return times, decibels(power), key, steady


def _cues_at(speech: Speech, times: Floats) -> tuple[Floats, Ints, Bools]:
    """The log odds of speech, the strongest rival, and whether a voice's pitch is clear."""
    cues = measure_cues(speech)
    if not len(cues.times):
        return np.full(len(times), -np.inf), np.full(len(times), RIVALS.index(Kind.NOISE)), times < 0
    odds, rival = speech_odds(cues)
    nearest = np.rint(np.interp(times, cues.times, np.arange(len(cues.times)))).astype(np.intp)
    return odds[nearest], rival[nearest], np.isfinite(cues.pitch[nearest])


def _threshold(odds: Floats, level: Floats) -> float:
    """The log odds below which a sound is not this recording's talk."""
    peaks = odds[level > maximum_filter1d(level, 51) - 10]
    likely = peaks[peaks > 0]
    if not len(likely):
        return CLEAR
    usual, best = np.percentile(likely, [50, 90])
    # There is talk to follow if its best moments are clearly speech, or if it leans to speech for long.
    limits = [CLEAR, _THRESHOLDS[0]]
    clear = np.interp(best, [CLEAR, CERTAIN], limits)
    lasting = np.interp(len(likely) * HOP, _LEANING_SECONDS, limits)
    prevailing = np.interp(len(likely) / len(peaks), _LEANING_SHARE, limits)
    least = min(clear, max(lasting, prevailing))
    return float(np.clip(usual - _BELOW_TALK, least, _THRESHOLDS[1]))


def _loud(level: Floats, talk: Bools) -> tuple[Bools, float]:
    """Which frames are as loud as the speech in `talk`, and the level of that speech's loud frames."""
    audible = level > -SILENT
    places = np.flatnonzero(talk & audible)
    if not len(places):
        return audible, 0.0
    blocks = np.array_split(places, max(1, round(len(places) * HOP / _NOISE_SPAN)))
    lengths = np.diff([0, *(block[0] for block in blocks[1:]), len(level)])
    lowest, noise = np.repeat([np.percentile(level[block], [2, 10]) for block in blocks], lengths, axis=0).T
    raised = level[places][level[places] > noise[places] + _STEADY]
    if len(raised) * HOP < _SHORTEST:  # One level throughout: it stands out only from digital silence.
        return audible & (not audible.all()), 0.0
    top = float(np.percentile(raised, 90))
    return level > np.maximum(top - _DEPTH, noise + np.clip(3 * (noise - lowest), *_MARGINS)), top


def _other_sounds(evidence: Floats, loud: Bools) -> Bools:
    """Which frames belong to a sound that is not speech, from each frame's evidence for speech."""
    pausing = ~maximum_filter1d(loud, round(_PAUSE / HOP))
    costs = np.where(pausing, _SWITCH_IN_PAUSE, _SWITCH)
    other = ~_best_path(np.where(loud, evidence.clip(-_MOST_EVIDENCE, _MOST_EVIDENCE), 0), costs)
    clear = binary_propagation(other & loud & (evidence < -_CLEARLY), mask=other & ~pausing)
    return other | binary_dilation(clear & loud, iterations=_SPILL, mask=~pausing)


def _best_path(evidence: Floats, costs: Floats) -> Bools:
    """Which frames are speech, on the path with the most evidence. A change after a frame has its cost."""
    lead, leads = 0.0, []  # By how much the best path that ends in speech beats the best that does not.
    for step, cost in zip(evidence.tolist(), costs.tolist(), strict=True):
        leads.append(lead := lead + step)
        if abs(lead) > cost:
            lead = cost if lead > 0 else -cost
    speaking, path = lead > 0, []
    for lead, cost in zip(reversed(leads), costs[::-1].tolist(), strict=True):
        speaking = lead > cost or (speaking and lead >= -cost)
        path.append(speaking)
    return np.array(path[::-1], bool)


def _spans(times: Floats, flags: Bools) -> Spans:
    return merge(times[flags, None] + [-HOP / 2, HOP / 2], gap=HOP / 2)


def _stretches(times: Floats, level: Floats, speaking: Bools) -> Spans:
    """The speaking frames joined across short pauses, without clicks and without long steady sounds."""
    runs = _spans(times, speaking)
    stretches = merge(runs[runs[:, 1] - runs[:, 0] > _SHORTEST - HOP / 2], gap=_PAUSE + HOP / 2)
    lively = [
        (last - first) * HOP <= _HELD or np.ptp(np.percentile(level[first:last], [10, 90])) > _STEADY
        for first, last in np.searchsorted(times, stretches)
    ]
    return widen(stretches[np.array(lively, bool)], HOP)


def _named(unused: Spans, times: Floats, rival: Ints, dead: Bools) -> dict[Kind, Spans]:
    """Each unused stretch by its commonest sound. `rival` is -1 in the frames that hold none."""
    sounds = intersect(merge(widen(_spans(times, rival >= 0), HOP), gap=_PAUSE), unused)
    rows: dict[Kind, list[Floats]] = {kind: [] for kind in Kind}
    for span, (first, last) in zip(sounds, np.searchsorted(times, sounds), strict=True):
        heard = rival[max(first - 2, 0) : last + 2]
        rows[RIVALS[np.bincount(heard[heard >= 0], minlength=1).argmax()]].append(span)
    silences = subtract(unused, sounds)
    for span, (first, last) in zip(silences, np.searchsorted(times, silences), strict=True):
        is_dead = span[1] - span[0] > _PAUSE and 2 * dead[first:last].sum() > last - first
        rows[Kind.DEAD_LINE if is_dead else Kind.PAUSE].append(span)
    return {kind: merge(own) for kind, own in rows.items() if own}
