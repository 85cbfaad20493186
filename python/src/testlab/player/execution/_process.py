"""One `testlab embed` process, on the running event loop."""

import asyncio
import itertools
import json
import sys
import tempfile
from collections.abc import Callable
from typing import IO

from testlab import _protocol
from testlab._binary import environment_without_settings, find_binary
from testlab._protocol import Message


class Process:
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._ids = itertools.count(1)
        self._unsent: list[bytes] = []
        self._stdin: asyncio.StreamWriter | None = None
        self._is_abandoned = False

    def send(self, request: Message) -> int:
        """Gives the id that the reply will have. Any thread may call it, even before the process has started."""
        request_id = next(self._ids)
        if not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._write, _protocol.encode({**request, "id": request_id}))
        return request_id

    def abandon(self) -> None:
        """Closes stdin, upon which the process cancels its run, gives teardown a short time, and exits."""
        self._is_abandoned = True
        if self._stdin is not None:
            self._stdin.close()

    async def talk(self, request: Message, receive: Callable[[Message], None]) -> Message:
        """Runs the process to its end. Gives the `result` or `error` line, and passes the earlier ones to `receive`."""
        first_line = _protocol.encode(request)
        with tempfile.TemporaryFile() as stderr:
            child = await _start(stderr)
            assert child.stdin is not None
            self._stdin = child.stdin
            self._stdin.writelines([first_line, *self._unsent])
            if self._is_abandoned:
                self._stdin.close()
            try:
                last = await self._read(child, receive)
            except (asyncio.CancelledError, Exception):
                # The loop is shutting down, or nothing reads the lines any more. Teardown still gets its time.
                self.abandon()
                await self._read(child, lambda _: None)
                raise
            self._stdin.close()
            if last is None:
                stderr.seek(0)
                raise _protocol.crash(await child.wait(), stderr.read())
        return last

    async def _read(self, child: asyncio.subprocess.Process, receive: Callable[[Message], None]) -> Message | None:
        assert child.stdout is not None
        last = None
        while (line := await child.stdout.readline()).endswith(b"\n"):
            message: Message = json.loads(line)
            if message["type"] in ("result", "error"):
                last = message
            else:
                receive(message)
        await child.wait()
        return last

    def _write(self, line: bytes) -> None:
        if self._stdin is None:
            self._unsent.append(line)
        elif not self._stdin.is_closing():
            self._stdin.write(line)


async def _start(stderr: IO[bytes]) -> asyncio.subprocess.Process:
    return await asyncio.create_subprocess_exec(
        find_binary(),
        "embed",
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=stderr,
        env=environment_without_settings(),
        # A result is one line, however large.
        limit=sys.maxsize // 2,
        # Ctrl-C is for Python, which then cancels the run in good order.
        start_new_session=True,
    )
