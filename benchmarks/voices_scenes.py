"""How often one speaker in a room or on a call is taken for several, which refuses all her pairs.

python -m benchmarks.voices_scenes [--network] [--every N] [--folder FOLDER]
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.material import MODEL
from benchmarks.rooms import SEXES, recorded, sessions
from voxlib.acoustics.network import Network
from voxlib.acoustics.voices import tell_voices
from voxlib.recordings.model import Recording
from voxlib.recordings.reading import load

PLACES = ("table", "interview", "far", "street")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--network", action="store_true", help="count with the speaker network")
    parser.add_argument("--every", type=int, default=1, help="count in only one of this many recordings")
    parser.add_argument("--folder", type=Path, help="keep the recordings here, and use those that it has")
    options = parser.parse_args()
    network = Network(MODEL, "") if options.network else None
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.folder or Path(temporary)
        for place in PLACES:
            for sex in SEXES:
                files = [
                    file for _, own in sessions(sex).groupby("group") for file in recorded(own, place, folder)
                ]
                speeches = (load(Recording(file.name, file)).speech for file in files[:: options.every])
                several = [tell_voices(speech, network=network).count > 1 for speech in speeches]
                print(f"{place}, {sex}: several voices in {sum(several)} of {len(several)}")


if __name__ == "__main__":
    main()
