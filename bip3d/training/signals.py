"""What SIGTERM does."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bip3d.errors import TerminatedError


def terminate() -> None:
    raise TerminatedError("stopped by SIGTERM")


@contextmanager
def on_sigterm(action: Callable[[], None]) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():  # Python lets no other set a handler.
        yield
        return
    before = signal.signal(signal.SIGTERM, lambda *_: action())
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
