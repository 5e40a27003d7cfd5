#!/bin/sh
# Adds voxlib to Praat's menus. Double-click it on macOS, or run it on Linux. start.py does the work.

# Python 3.14 comes late, because it cannot align transcripts.
for python in python3.13 python3.12 python3.11 python3.14 python3; do
    if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
        exec "$python" "$(dirname "$0")/start.py" install
    fi
done
echo "voxlib needs Python, and none that is new enough was found on this computer." >&2
echo "Install Python 3.13 from https://www.python.org/downloads/ and open this file again." >&2
exit 2
