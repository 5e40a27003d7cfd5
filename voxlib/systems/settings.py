"""The choices within the comparison systems."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from voxlib.acoustics.settings import AcousticSettings


class SystemSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    #: The speaker network. By default, the one that `voxlib model fetch` stored.
    model: Path | None = None
    #: The hash that the network must have.
    model_sha256: str | None = Field(default=None, pattern="^[0-9a-f]{64}$")
    trajectory_basis: Literal["polynomial", "dct"] = "polynomial"
    #: `published` is Morrison's form of MVKD, whose covariances need not be positive definite.
    mvkd: Literal["shrunk", "published"] = "shrunk"
    #: `published` is the recipe of Morrison et al. 2010.
    gmm_recipe: Literal["supervector", "published"] = "supervector"
    acoustics: AcousticSettings = AcousticSettings()
