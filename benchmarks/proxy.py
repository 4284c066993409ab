"""A TCP proxy in front of a store on loopback, which adds latency, cuts responses and counts bytes."""

import asyncio
import multiprocessing
import re
import socket
from contextlib import suppress
from typing import Self

from cluster.services import HOST

_CONTEXT = multiprocessing.get_context("spawn")


class Proxy:
    """Runs in a process of its own. The three values can be read and set while it does."""

    def __init__(self, target: str, listener: socket.socket | None = None) -> None:
        self.delay = _CONTEXT.Value("d", 0.0)  # seconds added to each request
        self.cuts = _CONTEXT.Value("q", 0)  # the number of ranged responses still to cut off at 60%
        self.bytes = _CONTEXT.Value("q", 0)  # sent to clients so far, with headers
        self._target = int(target.rpartition(":")[2])
        self._socket = listener or socket.create_server((HOST, 0), backlog=512)
        self.url = "http://{}:{}".format(*self._socket.getsockname())

    def __enter__(self) -> Self:
        process = _CONTEXT.Process(target=self._run, daemon=True)
        process.start()
        self._process = process
        return self

    def __exit__(self, *error: object) -> None:
        self._process.kill()
        self._socket.close()

    def _run(self) -> None:
        async def serve() -> None:
            await (await asyncio.start_server(self._connect, sock=self._socket, backlog=512)).serve_forever()

        asyncio.run(serve())

    async def _connect(self, client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        store, to_store = await asyncio.open_connection(HOST, self._target, limit=1 << 20)

        async def requests() -> None:
            while chunk := await client.read(1 << 20):
                if chunk.startswith((b"GET ", b"HEAD ")):
                    await asyncio.sleep(self.delay.value)
                to_store.write(chunk)
                await to_store.drain()

        async def responses() -> None:
            while chunk := await store.read(1 << 20):
                length = re.match(rb"HTTP/1\.. 206.*?content-length: (\d+)", chunk, re.IGNORECASE | re.DOTALL)
                if length and self.cuts.value > 0:
                    self.cuts.value -= 1
                    wanted = chunk.index(b"\r\n\r\n") + 4 + int(0.6 * int(length[1]))
                    to_client.write(chunk[:wanted] + await store.readexactly(max(wanted - len(chunk), 0)))
                    return
                self.bytes.value += len(chunk)
                to_client.write(chunk)
                await to_client.drain()

        tasks = [asyncio.create_task(requests()), asyncio.create_task(responses())]
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in tasks:
            task.cancel()
            with suppress(asyncio.CancelledError, OSError):
                await task
        to_client.close()
        to_store.close()
