import asyncio

import pytest
from support import KITS, next_event, on, statuses
from testlab import EventKind, JobStatus, TestStatus


async def test_callbacks_get_every_event_in_order(player, package, variables):
    events, at_end = [], []
    player.monitor.add_callback(lambda event, payload: events.append((event, payload)))
    on(player, "job.completed", lambda payload: at_end.append(player.jobs.get(payload["job_id"]).result))
    result = await player.run(package, variables, job_id="nightly-1", only="read")

    assert [event for event, _ in events] == [
        *("tck.package.verify.start", "tck.package.verify.passed", "job.started"),
        *("test.started", "step.started", "step.call", "assertion.result", "step.completed", "test.completed"),
        "job.completed",
    ]
    assert {payload["job_id"] for _, payload in events[2:]} == {"nightly-1"}
    assert EventKind(events[-1][1]["kind"]) is EventKind.JOB_COMPLETED
    assert at_end == [result]


async def test_a_failing_callback_is_logged_and_the_run_goes_on(player, variables, caplog):
    on(player, "job.started", lambda payload: payload["no such member"])
    assert (await player.run(KITS / "parts", variables)).status is TestStatus.COMPLETED
    assert "no such member" in caplog.text


async def test_a_coroutine_answers_a_choice_from_another_thread(player, service, variables):
    on(player, "step.selecting", lambda it: asyncio.to_thread(player.jobs.selections.answer, it["job_id"], "P-2"))
    result = await player.run(KITS / "chores", variables, only="choose")
    assert (result.status, service.paths) == (TestStatus.COMPLETED, ["/parts/P-2", "/tidy"])


async def test_a_wrong_answer_leaves_the_question_open(player, variables):
    asked, board = next_event(player, "step.selecting"), player.jobs.selections
    run = asyncio.create_task(player.run(KITS / "chores", variables, "job", only="choose"))
    await asked

    with pytest.raises(ValueError, match="P-1"):
        board.answer("job", "P-9")
    with pytest.raises(LookupError, match="other"):
        board.answer("job", "P-1", step_id="other")
    with pytest.raises(ValueError, match="still running"):
        await player.run(KITS / "parts", variables, "job")
    assert board.pending("job").options == ("P-1", "P-2")
    board.answer("job", "P-1", step_id="pick")
    assert board.pending("job") is None
    assert statuses(await run) == {"choose": "COMPLETED"}


async def test_a_job_pauses_and_resumes(player, variables):
    asked = next_event(player, "step.selecting")
    run = asyncio.create_task(player.run(KITS / "chores", variables, "job", only="choose"))
    await asked
    paused = next_event(player, "job.paused")
    assert player.jobs.pause("job").status is JobStatus.PAUSED
    await paused
    player.jobs.resume("job")
    player.jobs.selections.answer("job", "P-1")

    result = await run
    assert (result.status, result.caveats[-1].kind) == (TestStatus.COMPLETED, "paused")
