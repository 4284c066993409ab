"""Every Python process that a test starts loads this from PYTHONPATH.

It refuses, and logs, look-ups and connections beyond loopback if NETWORK_GUARD_LOG names a file.
"""

import gc
import os
import sys

LOCAL = {None, "", "localhost", "127.0.0.1", "::1", os.uname().nodename}


def refuse_outside(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in LOCAL:
        with open(os.environ["NETWORK_GUARD_LOG"], "a") as log:  # noqa: PTH123 (pathlib would slow every start)
            print(event, host, sys.argv, file=log)
        raise OSError(f"{host} is not on loopback")


if "NETWORK_GUARD_LOG" in os.environ:
    sys.addaudithook(refuse_outside)
gc.set_threshold(1_000_000)  # Most of these processes do little but import, and collections slow that by a tenth.
