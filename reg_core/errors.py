"""The error that users see."""


class InputError(ValueError):
    """Something that the user gave cannot be used. The message names the cause in one line, ready to show."""
