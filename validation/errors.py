"""The two ways in which work is refused. Each message names the file, the place and the remedy."""


class InputError(ValueError):
    """A file, option or setting cannot be used as given. Commands exit with status 2."""


class UnsuitableError(ValueError):
    """The material is readable but cannot support a likelihood ratio. Commands exit with status 3."""
