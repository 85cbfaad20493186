import asyncio

import pytest
from support import KITS, next_event, on, statuses
from testlab import Loader, MissingInputVariableError, SessionClosedError, TestStatus


async def test_a_test_on_demand_waits_and_its_latest_attempt_counts(player, service, variables):
    awaiting, attempts = [], []
    on(player, "test.awaiting", lambda payload: awaiting.append((payload["test_id"], payload["index"])))
    on(player, "test.completed", lambda payload: attempts.append(payload["attempt"]))
    late_part = service.parts.pop("P-2")
    session = await player.open_session(Loader().load(KITS / "parts"), variables)

    assert [result.test_id for result in await session.run_scheduled()] == ["read", "unknown"]
    assert ([test.test_id for test in session.on_demand], awaiting) == (["later.yaml"], [("later", 2)])
    assert (session.attempts("later"), session.latest("later")) == (0, None)
    assert (await session.run_test("later.yaml")).status is TestStatus.FAILED
    service.parts["P-2"] = late_part
    assert await session.run_test("later") == session.latest("later.yaml")
    assert (session.attempts("later"), attempts) == (2, [1, 1, 1, 2])

    result = await session.close()
    assert (result.status, [caveat.kind for caveat in result.caveats]) == (TestStatus.COMPLETED, ["repeated"])


async def test_closing_skips_the_rest_and_is_final(player, variables):
    async with await player.open_session(Loader().load(KITS / "parts"), variables) as session:
        played = await asyncio.gather(session.run_test("later"), session.run_test("read"))
        assert [result.test_id for result in played] == ["later", "read"]
        with pytest.raises(KeyError, match="read.yaml"):
            await session.run_test("raed")

    assert session.closed
    assert statuses(await session.close()) == {"read": "COMPLETED", "unknown": "SKIPPED", "later": "COMPLETED"}
    with pytest.raises(SessionClosedError):
        await session.run_all()


async def test_a_refused_session_does_not_open(player):
    with pytest.raises(MissingInputVariableError):
        await player.open_session(Loader().load(KITS / "parts"))


async def test_cancelling_a_request_ends_the_session_after_teardown(player, service, variables):
    session = await player.open_session(Loader().load(KITS / "chores"), variables)
    asked, request = next_event(player, "step.selecting"), asyncio.create_task(session.run_all())
    await asked
    request.cancel()
    with pytest.raises(asyncio.CancelledError):
        await request
    assert (session.closed, service.paths) == (True, ["/tidy"])
    assert (await session.close()).status is TestStatus.CANCELLED


def test_a_session_that_is_left_open_ends_with_its_loop(player, variables):
    session = asyncio.run(player.open_session(Loader().load(KITS / "parts"), variables))
    assert session.closed
    with pytest.raises(SessionClosedError, match="event loop"):
        asyncio.run(session.run_all())
    with pytest.raises(SessionClosedError, match="event loop"):
        asyncio.run(session.close())
