"""Hands the events of runs to callbacks."""

import asyncio
import inspect
import logging
from collections.abc import Awaitable, Callable
from typing import Any, TypeAlias

CallbackFn: TypeAlias = Callable[[str, dict[str, Any]], object]

logger = logging.getLogger("testlab")


class ExecutionMonitor:
    def __init__(self) -> None:
        self._callbacks: list[CallbackFn] = []
        # The event loop holds only weak references to tasks.
        self._tasks: set[asyncio.Task[None]] = set()

    def add_callback(self, fn: CallbackFn) -> None:
        """Calls `fn(event, payload)` for each event of the player's runs, on their event loop.

        A coroutine function runs as a task of its own. An exception is logged, and the run goes on.
        """
        if not callable(fn):
            raise TypeError(f"A callback must be a function of (event, payload), not a {type(fn).__name__}")
        self._callbacks.append(fn)

    def remove_callback(self, fn: CallbackFn) -> None:
        self._callbacks = [callback for callback in self._callbacks if callback != fn]

    def _publish(self, event: str, payload: dict[str, Any]) -> None:
        for callback in tuple(self._callbacks):
            try:
                outcome = callback(event, payload)
            except Exception:
                logger.exception("A callback failed at the event %s", event)
                continue
            if inspect.isawaitable(outcome):
                task = asyncio.create_task(_finish(event, outcome))
                self._tasks.add(task)
                task.add_done_callback(self._tasks.discard)


async def _finish(event: str, outcome: Awaitable[object]) -> None:
    try:
        await outcome
    except Exception:
        logger.exception("A callback failed at the event %s", event)
