"""Everything that a user can choose about a comparison, and where its population comes from."""

import difflib
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from validation.errors import InputError
from validation.files.disk import relative
from validation.files.toml_files import read_toml
from voxlib.recordings.codecs import CODECS, codec_kind
from voxlib.recordings.textgrids.templates import shipped_names
from voxlib.systems.settings import SystemSettings


class Section(BaseModel):
    """A table of a TOML file. Its paths are relative to that file."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    def changed(self, **changes: Any) -> Self:
        """With the changes that are not None, checked like a file's."""
        try:
            return self.model_validate(dict(self) | {k: v for k, v in changes.items() if v is not None})
        except ValidationError as error:
            fault = error.errors()[0]
            message = fault.get("ctx", {}).get("error", fault["msg"])
            raise InputError(f"{'.'.join(map(str, fault['loc'])) or 'settings'}: {message}.") from error

    def located(self, folder: Path) -> Self:
        """With the paths of a file that lies in `folder` made usable from anywhere."""
        return self.changed(**self._spelt(lambda path: str(locate(path, folder))))

    def stored(self, folder: Path) -> dict[str, Any]:
        """For a file in `folder`, so that it can move together with what it names."""
        return self.model_dump(mode="json") | self._spelt(lambda path: relative(path, folder))

    def _spelt(self, spell: Callable[[Path], str]) -> dict[str, str | list[str]]:
        """The keys that hold a path or a list of paths, with each path as `spell` writes it."""
        tuples = {name: value for name, value in self if isinstance(value, tuple) and value}
        lists = {name: [*map(spell, value)] for name, value in tuples.items() if isinstance(value[0], Path)}
        return {**lists, **{name: spell(path) for name, path in self._paths().items()}}

    def _paths(self) -> dict[str, Path]:
        return {name: value for name, value in self if isinstance(value, Path)}


class Settings(Section, SystemSettings):
    """The keys of a `--settings` file, and of the table [settings] in a case or a validation set.

    Args:
        systems: the names of the systems to run. By default, all that can run.
        model: the speaker network's ONNX file, or a list of several, of which each is a system. By default,
            the one that `fetch_model` stored.
        model_sha256: the hash that the network must have, or a list with one for each network.
        questioned_condition: the population's condition that stands for the questioned speech. By default,
            the one most like the case.
        known_condition: the same for the known speech.
        simulate: whether the case's channel and noise may be simulated on a population that lacks them.
        questioned_codecs: the codecs that the questioned speech has passed through, oldest first, such as
            `["amr", "opus"]`. By default, those that its file and the log of `process` show.
        known_codecs: the same for the known speech.
        shared_channel: whether the two sides share a room, a device or a line. By default they are taken to
            share one if both are calls, or if rooms of one kind are heard in both.
        own_noise: whether simulated noise gets the spectrum and the level of the noise in the case's pauses.
        folds: the number of folds of speakers in the cross-validation.
        seed: the seed of the folds and of the simulations.
        calibration: "logistic", or "density" for the ratio of two densities of scores.
        bounds: "speakers" keeps every LR within the empirical bounds (ELUB) and within the number of the
            population's speakers. "elub" applies the empirical bounds alone.
        target_scores: whose same-speaker scores give the target density.
        non_target_scores: whose scores against the population give the non-target density.
        score_axis: the logarithm in which the densities' scores are shown.
        verbal_scale: a laboratory's own copy of verbal_scale.toml.
        trajectory_basis: the curves that `trajectory` fits to the formants.
        mvkd: "published" for Morrison's form of the multivariate kernel density.
        gmm_recipe: "published" for the GMM-UBM of Morrison et al. (2010).
        acoustics: the limits of the pitch and of the formants, in Hz. By default they follow the speaker.

    Examples:
        >>> voxlib.Settings(systems="gmm-ubm, pitch", acoustics={"pitch_floor": 70}).systems
        ('pitch', 'gmm-ubm')
    """

    systems: tuple[str, ...] | None = None
    questioned_condition: str | None = None
    known_condition: str | None = None
    simulate: bool = True
    questioned_codecs: tuple[str, ...] | None = None
    known_codecs: tuple[str, ...] | None = None
    shared_channel: bool | None = None
    own_noise: bool = False
    folds: int = Field(default=8, ge=4, le=20)
    seed: int = Field(default=0, ge=0)
    calibration: Literal["logistic", "density"] = "logistic"
    bounds: Literal["speakers", "elub"] = "speakers"
    target_scores: Literal["population", "suspect"] = "population"
    non_target_scores: Literal["population", "suspect", "questioned"] = "population"
    score_axis: Literal["ln", "log10"] = "ln"
    verbal_scale: Path | None = None

    @field_validator("systems", mode="before")
    @classmethod
    def _known_systems(cls, names: object) -> object:
        if isinstance(names, str):
            names = names.split(",")
        if not isinstance(names, list | tuple):
            return names
        from voxlib.systems.registry import SYSTEMS

        asked = {str(name).strip().lower().replace("_", "-") for name in names} - {"", "fused"}
        for name in sorted(asked - set(SYSTEMS)):
            close = "".join(f" Did you mean '{one}'?" for one in difflib.get_close_matches(name, SYSTEMS, 1))
            raise ValueError(f"there is no system '{name}'.{close} The systems are {', '.join(SYSTEMS)}")
        if not asked:
            raise ValueError(f"name one or more of {', '.join(SYSTEMS)}")
        return tuple(name for name in SYSTEMS if name in asked)

    @field_validator("questioned_codecs", "known_codecs", mode="before")
    @classmethod
    def _known_codecs(cls, names: object) -> object:
        if isinstance(names, str):
            names = names.split(",")
        if not isinstance(names, list | tuple):
            return names
        given = tuple(filter(None, (str(name).strip() for name in names)))
        for name in given:
            if not codec_kind(name):
                raise ValueError(
                    f"voxlib does not know the codec '{name}'. Name one such as amr, gsm, g711, opus, aac or "
                    f"mp3, or one of the kinds {', '.join(CODECS)}"
                )
        return given

    @model_validator(mode="after")
    def _own_targets_need_densities(self) -> Self:
        if self.target_scores == "suspect" and self.calibration != "density":
            raise ValueError('target_scores = "suspect" needs calibration = "density"')
        return self

    @property
    def anchored(self) -> bool:
        """Whether an LR depends on the case's own scores against the population."""
        return self.calibration == "density" and self.non_target_scores != "population"


class Choices(Section):
    """How to read recordings that do not say so themselves."""

    channel: int | None = Field(default=None, ge=1)
    tier: str | None = None
    turn: str | None = None
    #: A shipped inventory's name, or a file.
    inventory: str | None = None

    @property
    def choices(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in Choices.model_fields}

    def _paths(self) -> dict[str, Path]:
        shipped = not self.inventory or self.inventory.lower() in shipped_names("inventories")
        return super()._paths() | ({} if shipped else {"inventory": Path(str(self.inventory))})


class PopulationSource(Choices):
    """A population's manifest, and which of its rows to use.

    Args:
        manifest: a CSV or Excel table with the columns `audio`, `speaker` and `session`.
        where: filters of the rows, each as COLUMN=VALUE.
        exclude_speakers: the speakers to leave out.
        channel: counted from 1, for the rows that give none. Likewise `tier`, `turn` and `inventory`.

    Examples:
        >>> voxlib.PopulationSource(manifest="demo/population.csv", where=["condition=studio"]).where
        ('condition=studio',)
    """

    manifest: Path
    where: tuple[str, ...] = ()
    exclude_speakers: tuple[str, ...] = ()


def read_settings(path: Path | None) -> Settings:
    """A settings file, or without one the defaults."""
    return read_toml(path, Settings).located(path.parent) if path else Settings()


def locate(path: Path, folder: Path) -> Path:
    """A path from a file that lies in `folder`, whichever system's separators it has."""
    return folder / Path(str(path).replace("\\", "/")).expanduser()
