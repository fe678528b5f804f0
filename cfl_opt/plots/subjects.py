"""Each picture shows one kind of thing, and says so when it is handed another."""

from ..errors import InputError


def require_subject(subject: object, *kinds: type) -> None:
    """Refuse anything but one of `kinds`."""
    if not isinstance(subject, kinds):
        wanted = " or a ".join(kind.__name__ for kind in kinds)
        raise InputError(f"this picture shows a {wanted}, not a {type(subject).__name__}")
