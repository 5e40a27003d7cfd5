"""What a report says about a speaker network."""

from collections.abc import Iterator
from gettext import gettext as _
from pathlib import Path

from validation.report.blocks import Block, Facts, Text
from voxlib.acoustics.speaker_network import open_network
from voxlib.systems.network_file import SHA256

#: How the exports of the network that `voxlib model fetch` gets name their source.
_CHECKPOINT = "iic/speech_campplus_sv_zh_en_16k-common_advanced"


def network_blocks(path: Path, sha256: str) -> Iterator[Block]:
    """What the network is, and what its own file says of its origin and its training."""
    stated = open_network(path, sha256).session.get_modelmeta().custom_metadata_map
    about = [
        _(
            "A speaker network is a computer model that was trained beforehand, on recordings of many "
            "people, to tell voices apart. It turns the speech of one recording into a list of numbers. The "
            "score says how close the lists of two recordings are, compared with those of the population. "
            "The numbers do not stand for features that a listener could name, so the network is judged by "
            "how well it does in the validation. It was not trained or changed for this case."
        )
    ]
    if sha256 == SHA256 or _CHECKPOINT in stated.get("comment", ""):
        about.append(_("This network is CAM++ (Wang et al., 2023), as published by the 3D-Speaker project."))
    yield Text(" ".join(about))
    if language := stated.get("language"):
        training = _(
            "The file gives the language as “{language}”. The recordings on which the network was trained "
            "were not examined, so it is not known whether they hold any speaker of the population."
        ).format(language=language)
    else:
        training = _(
            "The file does not say in which language the network was trained. Its training recordings were "
            "not examined, so it is not known whether they hold any speaker of the population."
        )
    source = " ".join(filter(None, [stated.get("comment"), stated.get("url")]))
    yield Facts(
        {
            _("Network file"): path.name,
            _("SHA-256 of the file"): sha256,
            _("Source, as the file states it"): source or _("The file states none."),
            _("Training data"): training,
        }
    )
