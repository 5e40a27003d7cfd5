"""English sentences for the synthetic voices, put together so that each holds a spread of vowels."""

import numpy as np

_PARTS = (
    "the tall|the busy|the calm|the happy|the proud|the young|the noisy|the sleepy|the good|the kind",
    "teacher|farmer|doctor|cook|nurse|captain|judge|student|pilot|sailor|boy|keeper",
    "bought|took|hid|kept|found|moved|packed|dropped|cut|passed|seized|chose",
    "a cheap|a dark|a blue|a black|a red|a big|a soft|a short|a white|a grey|a dirty|a dusty",
    "boat|book|cup|map|key|box|spoon|shirt|desk|fork|card|dish|coat|toy",
    # The synthesiser takes "in the", "on the" and their like as one word, so they are avoided.
    "by our pool|in his park|near our zoo|on his bus|by that church|in our shed|near this port|on her ship|"
    "in those woods|behind his shop|by our gate|in his house|last week|before noon",
)


def sentence(random: np.random.Generator) -> str:
    """One of about three million sentences, such as: the calm cook hid a red key in his park."""
    return " ".join(str(random.choice(part.split("|"))) for part in _PARTS) + "."
