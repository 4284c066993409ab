"""The error that the command line shows as a message, with no traceback."""


class Bip3dError(Exception):
    """Something the user can fix. The message names the setting or file, and the cause."""
