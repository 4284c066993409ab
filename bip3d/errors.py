"""The error that the command line shows as a message, with no traceback."""


class Bip3dError(Exception):
    """Something the user can fix. The message names the setting or file, and the cause."""


class TerminatedError(Bip3dError):
    """SIGTERM ended the run, after a last checkpoint if it was training."""
