"""The one exception that users are meant to see."""


class InputError(ValueError):
    """Input, options or a file that cannot be used. The message is one line and names the cause."""
