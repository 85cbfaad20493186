import asyncio
import enum
import json
from pathlib import Path

import pytest
from pydantic import SecretStr
from support import KITS, call_mock, free_port, next_event, on, statuses
from testlab import (
    ConfigLoader,
    JobStatus,
    Loader,
    RunRefusedError,
    StepPhase,
    StepStatus,
    TckResult,
    TestlabConfig,
    TestlabPlayer,
    TestStatus,
    write_reports,
)


async def test_a_package_runs_and_gives_typed_results(package, variables, tmp_path):
    config = ConfigLoader.load(cli_overrides={"logs_dir": tmp_path / "said", "data_dir": tmp_path / "seen"})
    result = await TestlabPlayer(config=config).run(package, runtime_vars=variables)

    assert (result.status, result.tck_name, result.caveats) == (TestStatus.COMPLETED, "Parts", [])
    assert (result.steps_passed, result.steps_total) == (3, 3)
    assert result.duration_ms > 0
    assert result.tests[0].dataspace_version == "saturn"
    step = result.tests[0].execution[0]
    assert (step.status, step.phase, step.response.body) == (StepStatus.PASSED, StepPhase.EXECUTION, {"id": "P-1"})
    assert result.trace.is_relative_to(tmp_path / "seen")
    assert result.transcript.is_relative_to(tmp_path / "said")
    assert TckResult.model_validate_json(result.model_dump_json()) == result


async def test_a_failure_is_a_result(player, variables):
    result = await player.run(KITS / "parts", variables | {"part": "P-9", "skip_tests": ["unknown.yaml"]})

    assert statuses(result) == {"read": "FAILED", "unknown": "SKIPPED", "later": "COMPLETED"}
    check = result.tests[0].execution[0].assertions[0]
    assert (check.passed, check.expected, check.actual, str(check.source)) == (False, 200, 404, "tests/read.yaml:11")
    job = player.jobs.get(result.run_id)
    assert (job.status, job.tck_id, job.result) == (JobStatus.FAILED, "parts", result)


async def test_only_plays_the_named_test(player, variables):
    result = await player.run(KITS / "parts/index.yaml", variables, only="read")
    assert statuses(result) == {"read": "COMPLETED"}
    assert [caveat.kind for caveat in result.caveats] == ["partial"]


@pytest.mark.parametrize("part", [Path("P-2"), enum.Enum("Part", {"SECOND": "P-2"}).SECOND, SecretStr("P-2")])
async def test_common_python_values_become_json(player, service, variables, part):
    await player.run(KITS / "parts", variables | {"part": part}, only="read")
    assert service.paths == ["/parts/P-2"]


async def test_a_result_may_be_many_megabytes(player, service, variables):
    service.parts["P-1"] = {"text": "ü" * 2_000_000}
    result = await player.run(KITS / "parts", variables, only="read")
    assert result.tests[0].execution[0].output == service.parts["P-1"]


async def test_reports_are_made_from_a_result(player, variables):
    write_reports(await player.run(KITS / "parts", variables), json="report.json")
    assert json.loads(Path("report.json").read_text())["totals"]["passed"] == 3


async def test_runs_overlap_and_each_has_its_own_mocks(variables):
    tck, players = Loader().load(KITS / "chores"), [TestlabPlayer(TestlabConfig(server_port=free_port())) for _ in "ab"]
    waits = [next_event(player, "step.waiting") for player in players]
    runs = asyncio.gather(*(player.run_tck(tck, variables, only="hook") for player in players))
    for wait in await asyncio.gather(*waits):
        call_mock(wait["listener"]["url"])
    assert [result.status for result in await runs] == [TestStatus.COMPLETED] * 2


async def test_a_second_run_on_the_same_mock_port_is_refused(player, variables):
    tck = Loader().load(KITS / "chores")
    on(player, "step.waiting", lambda wait: call_mock(wait["listener"]["url"]))
    async with await player.open_session(tck, variables) as first:
        with pytest.raises(RunRefusedError, match="server_port"):
            await player.run_tck(tck, variables)
        assert (await first.run_test("hook")).status is TestStatus.COMPLETED
