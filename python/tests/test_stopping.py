import asyncio
import os
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import KITS, PATIENCE, next_event, on, statuses
from testlab import EngineError, JobStatus, TestStatus

WAITS_AT_A_CHOICE = """
import asyncio, sys, testlab
player = testlab.TestlabPlayer()
player.monitor.add_callback(lambda event, _: event == "step.selecting" and print("asked", flush=True))
run = player.run(sys.argv[1], {"base_url": sys.argv[2]})
"""


def children_of(pid):
    return [int(child) for file in Path(f"/proc/{pid}/task").glob("*/children") for child in file.read_text().split()]


async def test_cancelling_the_job_runs_teardown(player, service, variables):
    on(player, "step.selecting", lambda payload: player.jobs.cancel(payload["job_id"]))
    result = await player.run(KITS / "chores", variables)
    assert (result.status, service.paths) == (TestStatus.CANCELLED, ["/tidy"])
    assert statuses(result) == {"choose": "CANCELLED", "hook": "SKIPPED"}


async def test_cancelling_the_task_waits_for_teardown(player, service, variables):
    asked = next_event(player, "step.selecting")
    run = asyncio.create_task(player.run(KITS / "chores", variables, "job"))
    await asked
    run.cancel()
    with pytest.raises(asyncio.CancelledError):
        await run
    assert (service.paths, children_of(os.getpid())) == (["/tidy"], [])
    assert player.jobs.get("job").result.status is TestStatus.CANCELLED


async def test_a_job_can_be_cancelled_before_its_process_is_up(player, variables):
    run = asyncio.create_task(player.run(KITS / "chores", variables, "job"))
    await asyncio.sleep(0)
    player.jobs.cancel("job")
    assert (await run).status is TestStatus.CANCELLED


async def test_a_crash_of_the_binary_is_an_engine_error(player, variables):
    on(player, "step.selecting", lambda _: os.kill(*children_of(os.getpid()), signal.SIGKILL))
    with pytest.raises(EngineError, match="signal 9"):
        await player.run(KITS / "chores", variables, "job")
    assert player.jobs.get("job").status is JobStatus.FAILED


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.parametrize(
    "ending",
    [
        "asyncio.run(run)",
        "async def main():\n task = asyncio.create_task(run)\n await asyncio.Event().wait()\nasyncio.run(main())",
    ],
    ids=["awaited", "in the background"],
)
def test_a_stopped_interpreter_leaves_no_process_and_teardown_runs(service, stop, ending):
    program = [sys.executable, "-c", WAITS_AT_A_CHOICE + ending, KITS / "chores", service.url]
    with subprocess.Popen(
        program,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A job that a shell starts in the background ignores SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
    ) as python:
        assert python.stdout.readline() == b"asked\n"
        [binary] = map(os.pidfd_open, children_of(python.pid))
        python.send_signal(stop)
        assert b"never retrieved" not in python.communicate(timeout=PATIENCE)[1]
    has_exited = select.select([binary], [], [], PATIENCE if stop == signal.SIGKILL else 0)[0]
    os.close(binary)
    assert has_exited
    assert service.paths == ["/tidy"]
