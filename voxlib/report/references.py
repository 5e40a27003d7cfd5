"""The publications on which the methods rest. A report ends with those that it cites."""

from collections.abc import Iterable

#: By the short form with which a report cites each.
_WORKS = {
    "Aitken and Lucy, 2004": (
        "Aitken, C. G. G. and Lucy, D. (2004). Evaluation of trace evidence in the form of multivariate "
        "data. Journal of the Royal Statistical Society, Series C (Applied Statistics), 53(1), 109-122."
    ),
    "Brümmer and du Preez, 2006": (
        "Brümmer, N. and du Preez, J. (2006). Application-independent evaluation of speaker detection. "
        "Computer Speech and Language, 20(2-3), 230-275."
    ),
    "Morrison, 2013": (
        "Morrison, G. S. (2013). Tutorial on logistic-regression calibration and fusion: converting a score "
        "to a likelihood ratio. Australian Journal of Forensic Sciences, 45(2), 173-197."
    ),
    "Morrison et al., 2010": (
        "Morrison, G. S., Epps, J., Rose, P., Thiruvaran, T. and Zhang, C. (2010). Measuring reliability in "
        "forensic voice comparison. Slides of talk 3aSC6, 2nd Pan-American/Iberian Meeting on Acoustics, "
        "Cancún, 15-19 November 2010."
    ),
    "Salna, 2001": (
        "Salna, B. (2001). Criminalistic person identification by voice system. Problems of Forensic "
        "Sciences, 47, 268-272."
    ),
    "Vergeer et al., 2016": (
        "Vergeer, P., van Es, A., de Jongh, A., Alberink, I. and Stoel, R. (2016). Numerical likelihood "
        "ratios outputted by LR systems are often based on extrapolation: when to stop extrapolating? "
        "Science and Justice, 56, 482-491."
    ),
    "Wang et al., 2023": (
        "Wang, H., Zheng, S., Chen, Y., Cheng, L. and Chen, Q. (2023). CAM++: a fast and efficient network "
        "for speaker verification using context-aware masking. Interspeech 2023, 5301-5305."
    ),
}


def cited_in(texts: Iterable[str]) -> list[str]:
    """The full reference of each work that the texts cite, in alphabetical order."""
    whole = "\n".join(texts)
    return [reference for short, reference in _WORKS.items() if short in whole]
