"""The two ways in which work is refused. Each message names the file, the place and the remedy."""


class InputError(ValueError):
    """A file, option or setting cannot be used as given. Commands exit with status 2.

    Examples:
        >>> from validation import cllr
        >>> cllr([1, 2], same=[True, True])
        Traceback (most recent call last):
        validation.errors.InputError: Both same-speaker and different-speaker trials are needed.
    """


class UnsuitableError(ValueError):
    """The material is readable but cannot support a likelihood ratio. Commands exit with status 3.

    Examples:
        >>> from validation import Mvkd
        >>> Mvkd.fit([[1.0], [2.0]], sources=["anna", "anna"])
        Traceback (most recent call last):
        validation.errors.UnsuitableError: MVKD needs a background of at least two sources.
    """
