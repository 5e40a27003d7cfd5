"""Every system by name. A new method is one file and one line here."""

from voxlib.systems.dual_target import DualTarget
from voxlib.systems.gmm_ubm import GmmUbm
from voxlib.systems.long_term_formants import LongTermFormants
from voxlib.systems.neural import Neural
from voxlib.systems.phonemes import Phonemes
from voxlib.systems.pitch import Pitch
from voxlib.systems.protocol import System
from voxlib.systems.stationary import Stationary
from voxlib.systems.trajectory import Trajectory

_ALL = (Pitch, Phonemes, Stationary, DualTarget, Trajectory, LongTermFormants, GmmUbm, Neural)
SYSTEMS: dict[str, type[System]] = {system.name: system for system in _ALL}
#: The system that always takes part in judging whether a voice lies outside the population.
OUTLIER_SYSTEM = Pitch
