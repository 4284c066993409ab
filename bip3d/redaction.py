"""Keeping credentials out of whatever is printed, logged or saved."""

import os
import re

HIDDEN = "***"
_SECRET_NAME = r"secret|passw|pwd|token|signature|credential|access_?key|api_?key|account_?key|\bsig\b"


def without_credentials(text: str) -> str:
    """Hide a URL's `user:password@` and secret parameters, and the values of secret environment variables."""
    text = re.sub(r"://(?:[^/\s]*|[^/\s:]*:[^\s@]*)@", f"://{HIDDEN}@", text)
    text = re.sub(rf"([?&;][\w.-]*(?:{_SECRET_NAME})[\w.-]*=)[^&;\s'\"]+", rf"\1{HIDDEN}", text, flags=re.IGNORECASE)
    for name, value in os.environ.items():
        # A short value would also match ordinary words.
        if len(value) >= 16 and re.search(r"(SECRET|PASSWORD|TOKEN|_KEY|_KEY_ID)$", name):
            text = text.replace(value, HIDDEN)
    return text
