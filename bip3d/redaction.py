"""Keeping credentials out of whatever is printed, logged or saved."""

import os
import re

HIDDEN = "***"
_SECRET_NAME = r"secret|pass|pwd|token|sig|credential|key|auth|jwt|bearer|session|cookie|code|\bsas\b"
# The first matches a URL's user information, and the second `user:password@host` with a mistyped or missing scheme.
_USER_IN_URL = re.compile(r"://(?:[^/\s]*|[^/\s:]*:\S*)@")
_BARE_USER = re.compile(r"(?<![\w.%+-])[\w.%+-]+:(?!//)\S+@(?=[A-Za-z\[]|\d+\.\d+\.\d)")
_SECRET_PARAMETER = re.compile(rf"([?&;#](?=[\w.-]*(?:{_SECRET_NAME}))[\w.-]*=)[^&;\s'\"]+", re.IGNORECASE)


def without_credentials(text: str) -> str:
    """Hide a URL's `user:password@` and secret parameters, and the values of secret environment variables."""
    text = _BARE_USER.sub(f"{HIDDEN}@", _USER_IN_URL.sub(f"://{HIDDEN}@", text))
    text = _SECRET_PARAMETER.sub(rf"\1{HIDDEN}", text)
    for name, value in os.environ.items():
        # A short value would also match ordinary words.
        if len(value) >= 16 and re.search(r"(SECRET|PASSWORD|TOKEN|_KEY|_KEY_ID)$", name):
            text = text.replace(value, HIDDEN)
    return text
