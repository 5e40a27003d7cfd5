"""The choices within the comparison systems."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, WrapValidator

from voxlib.acoustics.network import MOST_NETWORKS
from voxlib.acoustics.settings import AcousticSettings

Item = TypeVar("Item")
Sha256 = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


def _one_or_several(what: str) -> WrapValidator:
    """Takes a list of one for its item, and gives one message where pydantic would give one for each form."""

    def check(given: Any, parse: Callable[[Any], Any]) -> Any:
        try:
            value = parse(given)
        except ValidationError as error:
            raise ValueError(f"give {what} between double quotes, or a list of them in brackets") from error
        if not isinstance(value, tuple):
            return value
        if len(value) > MOST_NETWORKS:
            raise ValueError(f"a fusion takes {MOST_NETWORKS} speaker networks at most. Name fewer")
        return value if len(value) > 1 else next(iter(value), None)

    return WrapValidator(check)


def as_tuple(value: Item | tuple[Item, ...] | None) -> tuple[Item, ...]:
    return value if isinstance(value, tuple) else () if value is None else (value,)


class SystemSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    #: The speaker network, or several. By default, the one that `voxlib model fetch` stored.
    model: Annotated[Path | tuple[Path, ...] | None, _one_or_several("the path of an ONNX file")] = None
    #: The hash that the network must have, or one for each network.
    model_sha256: Annotated[
        Sha256 | tuple[Sha256, ...] | None, _one_or_several("a SHA-256 of 64 digits and small letters")
    ] = None
    trajectory_basis: Literal["polynomial", "dct"] = "polynomial"
    #: `published` is Morrison's form of MVKD, whose covariances need not be positive definite.
    mvkd: Literal["shrunk", "published"] = "shrunk"
    #: `published` is the recipe of Morrison et al. 2010.
    gmm_recipe: Literal["supervector", "published"] = "supervector"
    acoustics: AcousticSettings = AcousticSettings()

    @property
    def models(self) -> tuple[Path, ...]:
        return as_tuple(self.model)

    @property
    def model_hashes(self) -> tuple[str, ...]:
        return as_tuple(self.model_sha256)
