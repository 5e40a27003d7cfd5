import subprocess
import sys


def test_reading_and_drafting_start_without_the_libraries_that_are_slow_to_import():
    code = "import sys, voxlib; voxlib.inspect, voxlib.segment, voxlib.process; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "voxlib.recordings.reading" in loaded
    assert not {"pandas", "scipy.signal", "matplotlib"}.intersection(loaded)
