"""The error for bad data."""


class DataError(Exception):
    """A file is missing, damaged or not what it should be. The message names it and the cause."""
