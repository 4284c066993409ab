"""The errors for bad data."""

from collections.abc import Sequence

_LISTED = 50


class DataError(Exception):
    """A file is missing, damaged or not what it should be. The message names it and the cause."""


class StorageError(DataError):
    """A store did not answer. The data may be fine, and a later try may work."""


class DiskFullError(DataError):
    """A disk or the user's quota is full, so a retry cannot succeed until space is freed."""


class OwnershipError(DataError):
    """Another process is writing to the same folder."""


class NewerFormatError(DataError):
    """A later release wrote the file."""


def raise_problems(problems: Sequence[str], advice: str = "") -> None:
    """Raise one error that lists all `problems`, if there are any."""
    if problems:
        lines = [*problems[:_LISTED]] + [f"… and {len(problems) - _LISTED} more"] * (len(problems) > _LISTED)
        heading = [f"{len(problems)} problems:"] * (len(problems) > 1)
        raise DataError("\n".join([*heading, *lines, advice]).strip())
