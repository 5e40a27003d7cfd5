"""Nothing is sent, and nothing is queued for sending. Every run is watched, and cut off from the internet."""

import sys

from voxlib.cache import Cache

OPEN_THE_NETWORK = "import onnxruntime; onnxruntime.InferenceSession({!r})"
CLUSTER = """
import subprocess, sys
subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
from distributed import LocalCluster

# The worker starts first, as on another computer, so it inherits nothing that voxlib sets.
with LocalCluster(1, 1, host="127.0.0.1", dashboard_address=None, silence_logs=50) as cluster:
    import voxlib

    def job(code):
        exec(code)
        return "onnxruntime" in sys.modules

    assert voxlib.Runner(scheduler=cluster.scheduler_address).map(job, [sys.argv[1]], task="") == [True]
"""


def test_the_watch_sees_a_connection_and_a_queue(watched):
    code = """
import pathlib, socket
socket.socket().connect_ex(("127.0.0.1", 9))
(pathlib.Path.home() / "queue").touch()
"""
    seen = watched(sys.executable, "-c", code)
    assert seen.sockets
    assert [path.name for path in seen.files] == ["queue"]


def test_onnxruntime_queues_events_unless_voxlib_stops_it(watched, shared):
    code = OPEN_THE_NETWORK.format(str(shared / "models/campplus.onnx"))
    assert any("onnxruntime" in str(path) for path in watched(sys.executable, "-c", code).files)
    assert watched(sys.executable, "-c", f"import voxlib; {code}", ORT_DISABLE_TELEMETRY="0").files == []


def test_a_whole_case_opens_no_connection_and_queues_nothing(watched, shared, voices, tmp_path):
    seen = watched(
        *(sys.executable, "-m", "voxlib", "compare", "--out", tmp_path / "out", "--jobs", "2"),
        *("--questioned", voices.questioned, "--known", voices.known[0], "--population", voices.manifest),
        *("--systems", "pitch,neural", "--model", shared / "models/campplus.onnx"),
    )
    assert ",neural," in (tmp_path / "out/trials.csv").read_text(encoding="utf-8")
    assert seen.sockets == []
    others = set(seen.files) - set(Cache(seen.home / ".cache/voxlib").files())
    assert [path for path in others if not path.match("matplotlib/fontlist-*.json")] == []


def test_a_dask_worker_queues_nothing(watched, shared, program):
    program("ip")
    code = OPEN_THE_NETWORK.format(str(shared / "models/campplus.onnx"))
    left = watched(sys.executable, "-c", CLUSTER, code).files
    assert [path for path in left if not path.match("dask-scratch-space*/*.lock")] == []


def test_the_model_hub_is_told_nothing_about_the_computer(watched):
    code = "import voxlib; from huggingface_hub import constants; assert constants.HF_HUB_DISABLE_TELEMETRY"
    assert watched(sys.executable, "-c", code).sockets == []
