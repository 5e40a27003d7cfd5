"""How well voxlib counts voices and tells them apart, on conversations made from ../shared.

python -m benchmarks.voices [--development] [--every N] [--no-network] [PART ...]
"""

import argparse
import csv
import itertools
import time
import tracemalloc
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import soxr
from numpy.typing import NDArray
from sklearn.cluster import KMeans

from benchmarks.conversations import (
    CHANNELS,
    RATE,
    Conversation,
    Talker,
    alternate,
    converse,
    read,
    talkers,
    transmit,
)
from benchmarks.material import MODEL, SHARED, SPEECH
from voxlib.acoustics.embedding import embed
from voxlib.acoustics.network import Network
from voxlib.acoustics.voices import Voices, tell_voices
from voxlib.recordings.detection.activity import find_activity
from voxlib.recordings.model import Samples, Speech
from voxlib.recordings.spans import Spans, intersect, merge, subtract, total

STYLES = ("read", "spontaneous")
NETWORKS = {"network": Network(MODEL, ""), "cepstra": None}


@dataclass
class Bench:
    talkers: list[Talker]
    every: int
    methods: Sequence[str]

    def __post_init__(self) -> None:
        self.babble = [read(talker.audio) for talker in self.talkers[30::12]]

    def pick(self, count: int, style: str, sexes: int | None, random: np.random.Generator) -> list[Talker]:
        """Different people, of one sex or of two, or of any."""
        pool = [talker for talker in self.talkers if talker.style == style]
        while True:
            chosen = [pool[index] for index in random.choice(len(pool), count)]
            if len({one.person for one in chosen}) == count and sexes in (None, len({x.sex for x in chosen})):
                return chosen

    def talk(
        self,
        who: list[Talker],
        shares: list[float],
        seconds: float,
        channel: str | None,
        random: np.random.Generator,
    ) -> Conversation:
        voices = [read(talker.audio) for talker in who]
        return converse(voices, shares, seconds, channel, random, babble=self.babble)

    def tell(self, speech: Speech) -> Iterator[tuple[str, Voices]]:
        for method in self.methods:
            yield method, tell_voices(speech, network=NETWORKS[method])


def heard(conversation: Conversation) -> Speech:
    """The speech as `load` would find it in a file."""
    activity = find_activity(conversation.speech, merge([]))
    return replace(conversation.speech, spans=activity.used, pauses=subtract(activity.used, activity.spoken))


def confusion(turns: Sequence[Spans], truth: Sequence[Spans]) -> NDArray[np.float64]:
    """The seconds given to the wrong person at the best naming of the voices, labelled, and spoken."""
    talk = merge(np.vstack(truth))
    right = np.array([[total(intersect(found, true)) for true in truth] for found in turns])
    right = np.pad(right, ((0, 0), (0, max(0, len(turns) - len(truth)))))
    namings = itertools.permutations(range(right.shape[1]), len(turns))
    best = max(right[np.arange(len(turns)), list(naming)].sum() for naming in namings)
    labelled = sum(total(intersect(found, talk)) for found in turns)
    return np.array([labelled - best, labelled, total(talk)])


@dataclass(frozen=True)
class PeerSplit:
    cosine: float
    smaller_share: float
    turns: list[Spans]


def peer(speech: Speech) -> PeerSplit:
    """Two-means on the network's embeddings of 1.5 s windows, judged by the cosine of the centres."""
    spoken = speech.spoken
    elapsed = np.r_[0.0, np.cumsum(spoken[:, 1] - spoken[:, 0])].repeat(2)[1:-1]
    edges = np.interp(np.arange(0, total(spoken), 1.5), elapsed, spoken.ravel())
    windows = [intersect(spoken, np.array([pair])) for pair in itertools.pairwise(edges)]
    vectors = np.array([embed(replace(speech, spans=one), one, MODEL, model_sha256="") for one in windows])
    means = KMeans(2, n_init=5, random_state=0).fit(vectors)
    first, second = means.cluster_centers_ / np.linalg.norm(means.cluster_centers_, axis=1, keepdims=True)
    sides = [itertools.compress(windows, means.labels_ == label) for label in (0, 1)]
    turns = [merge(np.vstack(list(side))) for side in sides]
    return PeerSplit(float(first @ second), np.bincount(means.labels_).min() / len(windows), turns)


def print_peer(ones: Sequence[PeerSplit], twos: Sequence[PeerSplit]) -> None:
    """A few odd windows of one voice make a low cosine, so the peer is also run without such splits."""
    for least in (0, 0.2):
        one, two = ([x.cosine if x.smaller_share >= least else 1 for x in splits] for splits in (ones, twos))
        noticed = np.mean(np.array(two) < np.percentile(one, 3))
        print(f"peer, sides of {least:.0%} or more, set to 3% false alarms here: noticed {noticed:.0%}")


def singles(bench: Bench) -> Iterator[tuple[str, Conversation]]:
    """Each recording of spontaneous speech in every kind, and each read one in one kind after another."""
    for number, talker in enumerate(bench.talkers[:: bench.every]):
        random, samples = np.random.default_rng([1, number]), read(talker.audio)
        kinds = ["as recorded", "call", "room", "clean at 8 kHz", "3 to 10 s"]
        for kind in kinds if talker.style == "spontaneous" else [kinds[number % 5], "shared call"]:
            part = samples[: round(random.uniform(20, 40) * RATE)]
            if kind in ("call", "room"):
                part = transmit([part], kind.replace("call", "one line"), random, babble=bench.babble)
            elif kind == "clean at 8 kHz":
                part = soxr.resample(soxr.resample(part, RATE, 8000), 8000, RATE)
            elif kind == "3 to 10 s":
                part = part[-round(random.uniform(3, 10) * RATE) :]
            elif kind == "shared call":
                part = read(SPEECH / "call" / f"{talker.audio.stem}.wav")
            yield f"{talker.style}, {kind}", Conversation(part if kind != "as recorded" else samples, ())


def pairs(bench: Bench) -> Iterator[tuple[str, Conversation]]:
    for number in range(120 // bench.every):
        random = np.random.default_rng([2, number])
        style, channel, sexes = STYLES[number % 2], CHANNELS[number // 2 % 3], 1 + (number // 6 % 5 == 4)
        share, who = random.uniform(0.25, 0.5), bench.pick(2, style, sexes, random)
        conversation = bench.talk(who, [1 - share, share], random.uniform(20, 50), channel, random)
        yield f"{style}, {channel}" if sexes == 1 else "a man and a woman", conversation


def plain_recordings(bench: Bench) -> Iterator[tuple[str, Conversation]]:
    """Readers as they are in the reference data, alone and in long turns that never overlap."""
    readers = [talker for talker in bench.talkers if talker.style == "read"]

    def recording(talker: Talker, kind: str) -> Samples:
        return read(talker.audio if kind == "studio" else SPEECH / "call" / f"{talker.audio.stem}.wav")

    for number in range(48 // bench.every):
        random, kind = np.random.default_rng([8, number]), ("studio", "call")[number % 2]
        yield f"plain, {kind}", Conversation(recording(readers[number * len(readers) // 48], kind), ())
        voices = [recording(talker, kind) for talker in bench.pick(2, "read", 1, random)]
        yield f"plain, {kind}", alternate(voices, random.uniform(0.25, 0.5), random)


def counting(bench: Bench) -> None:
    """False alarms on one voice, and two voices noticed and told apart. The peer sees every second file."""
    count_voices(bench, itertools.chain(singles(bench), pairs(bench)), peer_sees=2)


def plain(bench: Bench) -> None:
    count_voices(bench, plain_recordings(bench), peer_sees=4)


def count_voices(bench: Bench, recordings: Iterator[tuple[str, Conversation]], peer_sees: int) -> None:
    """Print the figures for each kind of recording. The peer sees the first `peer_sees` of every four."""
    tallies: dict[tuple[str, str], list[NDArray[np.float64]]] = defaultdict(list)
    splits: dict[bool, list[PeerSplit]] = {False: [], True: []}
    for number, (kind, conversation) in enumerate(recordings):
        speech, two = heard(conversation), bool(conversation.turns)
        compared = "network" in bench.methods and number % 4 < peer_sees and total(speech.spoken) > 10
        compared &= kind != "a man and a woman"
        whole = "one voice" if not two else "two of one sex" if "," in kind else None
        results = []
        for method, voices in bench.tell(speech):
            if two and voices.count != 2:
                turns = tell_voices(speech, speakers=2, network=NETWORKS[method]).turns
            else:
                turns = voices.turns
            results.append((method, voices.count, len(voices.stray) > 0, turns))
        if compared:
            splits[two].append(split := peer(speech))
            if two:
                tallies["two of one sex", "peer"].append(
                    np.r_[0, 0, confusion(split.turns, conversation.turns)]
                )
        for method, count, stray, turns in results:
            row = np.r_[count > 1, count == 2 if two else stray and count == 1]
            row = np.r_[row, confusion(turns, conversation.turns)] if two else row
            for name in filter(None, (f"{'two' if two else 'one'}: {kind}", whole)):
                tallies[name, method].append(row)
    for (name, method), rows in sorted(tallies.items()):
        sums = np.sum(rows, axis=0)
        text = "" if method == "peer" else f"several voices in {sums[0]:.0f} ({sums[0] / len(rows):.1%}), "
        if len(sums) == 2:
            text += f"a stray voice in {sums[1]:.0f}"
        else:
            text += "" if method == "peer" else f"exactly two in {sums[1]:.0f}, "
            median = np.median([row[2] / row[3] for row in rows])
            text += f"wrong {sums[2] / sums[3]:.1%} (median {median:.1%}), labelled {sums[3] / sums[4]:.0%}"
        print(f"{name:34} {method:8} {len(rows):4} files: {text}")
    if splits[True]:
        print_peer(splits[False], splits[True])


def sexes(bench: Bench) -> None:
    """A man and a woman in 20 to 60 s, without the network."""
    noticed = defaultdict(list)
    for number in range(120 // bench.every):
        random = np.random.default_rng([7, number])
        style, channel = STYLES[number % 5 == 4], (None, *CHANNELS)[number % 4]
        share, who = random.uniform(0.25, 0.5), bench.pick(2, style, 2, random)
        speech = heard(bench.talk(who, [1 - share, share], random.uniform(20, 60), channel, random))
        noticed[channel or "clean"].append(tell_voices(speech).count > 1)
    for name, hits in noticed.items():
        print(f"a man and a woman, {name}, cepstra: noticed in {sum(hits)} of {len(hits)}")


def crowds(bench: Bench) -> None:
    for count, shares in ((3, [0.45, 0.3, 0.25]), (4, [0.3, 0.3, 0.2, 0.2])):
        counts = defaultdict(list)
        for number in range(max(1, 6 // bench.every)):
            random = np.random.default_rng([count, number])
            who = bench.pick(count, STYLES[number % 2], None, random)
            for method, voices in bench.tell(
                heard(bench.talk(who, shares, 90, CHANNELS[number % 3], random))
            ):
                counts[method].append(voices.count)
        print(f"{count} people, read and spontaneous by turns: counted", dict(counts))


def strays(bench: Bench) -> None:
    """1.5 to 3 s of another person of the same sex, put into 25 s of one."""
    found = defaultdict(list)
    for number in range(36 // bench.every):
        random = np.random.default_rng([5, number])
        main, other = (read(talker.audio) for talker in bench.pick(2, STYLES[number % 2], 1, random))
        said = converse([other[10 * RATE :]], [1], 4, None, random).samples
        said = said[: round(random.uniform(1.8, 3.3) * RATE)]
        at = round(random.uniform(5, 20) * RATE)
        own = np.concatenate([main[:at], np.zeros_like(said), main[at : 25 * RATE]]) / main.std()
        stray = np.pad(said, (at, len(own) - at - len(said))) / said.std()
        samples = transmit([own, stray], CHANNELS[number % 3], random, babble=bench.babble)
        for method, voices in bench.tell(heard(Conversation(samples, ()))):
            hit = total(intersect(voices.stray, np.array([[at, at + len(said)]]) / RATE))
            found[STYLES[number % 2], method].append(hit > 0.5)
    for (style, method), hits in found.items():
        print(f"a stray voice, {style}, {method}: pointed out in {sum(hits)} of {len(hits)}")


def meetings(bench: Bench) -> None:
    folder = SHARED / "exhibits" / "meetings"
    marked: dict[str, dict[str, list[list[float]]]] = defaultdict(lambda: defaultdict(list))
    with (folder / "turns.csv").open(encoding="utf-8") as stream:
        for row in csv.DictReader(stream):
            marked[row["audio"]][row["speaker"]].append([float(row["start"]), float(row["end"])])
    for name, people in marked.items():
        truth = [merge(rows) for rows in people.values()]
        print(name, "with seconds of talk", sorted((round(total(spans), 1) for spans in truth), reverse=True))
        for method, voices in bench.tell(heard(Conversation(read(folder / name), ()))):
            wrong, labelled, talk = confusion(voices.turns, truth)
            print(
                f"  {method}: {voices.count} voices, wrong {wrong / labelled:.0%}, labelled "
                f"{labelled / talk:.0%}, stray {voices.stray.round(1).tolist()}"
            )


def joined_sessions(bench: Bench) -> dict[str, Samples]:
    """All the speech of each reader who has four sessions."""
    own = defaultdict(list)
    for talker in bench.talkers:
        if talker.style == "read":
            own[talker.person].append(read(talker.audio))
    many = {person: parts for person, parts in own.items() if len(parts) >= 4}
    return {person: np.concatenate([x / x.std() / 20 for x in parts]) for person, parts in many.items()}


def small_shares(bench: Bench) -> None:
    """A reader's four sessions, about three minutes, with another reader of the same sex."""
    noticed = defaultdict(list)
    for number, (person, samples) in enumerate(joined_sessions(bench).items()):
        random = np.random.default_rng([9, number])
        sex = next(talker.sex for talker in bench.talkers if talker.person == person)
        others = [x for x in bench.talkers if (x.style, x.sex) == ("read", sex) and x.person != person]
        for share in (0.12, 0.2):
            voices = [samples, read(others[random.integers(len(others))].audio)]
            talk = converse(
                voices, [1 - share, share], 200, CHANNELS[number % 3], random, babble=bench.babble
            )
            for method, found in bench.tell(heard(talk)):
                noticed[share, method].append(found.count > 1)
    for (share, method), hits in noticed.items():
        print(f"a second voice with {share:.0%} of the talk, {method}: noticed in {sum(hits)} of {len(hits)}")


def sessions(bench: Bench) -> None:
    """All sessions of one reader joined."""
    counts = defaultdict(list)
    for samples in joined_sessions(bench).values():
        for method, voices in bench.tell(heard(Conversation(samples, ()))):
            counts[method].append(voices.count)
    print("four sessions of one reader joined: counted", dict(counts))


def long(bench: Bench, minutes: int = 60) -> None:
    """An interview that repeats two readers' sessions for an hour."""
    readers = list(joined_sessions(bench).values())
    voices_of_an_hour = [np.resize(samples, minutes * 60 * RATE) for samples in readers[:2]]
    interview = converse(voices_of_an_hour, [0.8, 0.2], minutes * 60, None, np.random.default_rng(6))
    speech = heard(interview)
    for method in bench.methods:
        tracemalloc.start()
        start = time.process_time()
        voices = tell_voices(speech, network=NETWORKS[method])
        seconds, memory = time.process_time() - start, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        wrong, labelled, talk = confusion(voices.turns, interview.turns)
        print(
            f"{minutes} minutes, {method}: {voices.count} voices, wrong {wrong / labelled:.1%}, labelled "
            f"{labelled / talk:.0%}, {seconds:.0f} CPU s, {memory / 1e6:.0f} MB of arrays"
        )


def speed(bench: Bench) -> None:
    speeches = [heard(Conversation(read(talker.audio), ())) for talker in bench.talkers[-6:]]
    for method in bench.methods:
        tell_voices(speeches[0], network=NETWORKS[method])
        start = time.process_time()
        for speech in speeches[1:]:
            tell_voices(speech, network=NETWORKS[method])
        print(f"40 s of one voice, {method}: {(time.process_time() - start) / 5:.2f} CPU s")


def main() -> None:
    listed = (counting, plain, small_shares, sessions, sexes, crowds, strays, meetings, speed, long)
    parts = {part.__name__: part for part in listed}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; without any, all but long")
    parser.add_argument("--development", action="store_true", help="use the people that set the thresholds")
    parser.add_argument("--every", type=int, default=1, help="make only one in this many recordings")
    parser.add_argument("--no-network", action="store_true")
    options = parser.parse_args()
    methods = ["cepstra"] if options.no_network else list(NETWORKS)
    bench = Bench(talkers(0 if options.development else 1), options.every, methods)
    for name in options.parts or list(parts)[:-1]:
        parts[name](bench)


if __name__ == "__main__":
    main()
