import shutil
from pathlib import Path

import pytest
import testlab
from support import KITS
from testlab import Loader, TestlabConfig, TestlabPlayer

REGISTRY = "infrastructure.sut.dtr"


async def test_a_missing_input_is_listed_with_its_description(player):
    with pytest.raises(testlab.MissingInputVariableError, match="base_url") as raised:
        await player.run(KITS / "parts", job_id="job")
    assert raised.value.missing == {"base_url": "Where the service is"}
    assert player.jobs.get("job").status is testlab.JobStatus.FAILED


async def test_a_missing_binding_is_listed(player):
    with pytest.raises(testlab.MissingBindingError) as raised:
        await player.run(KITS / "bound")
    assert raised.value.missing == [("sut", "dtr", [f"{REGISTRY}.base_url"])]


@pytest.mark.parametrize(
    ("settings", "more", "expected"),
    [
        ({}, {f"{REGISTRY}.base_ur": "x"}, testlab.UnknownBindingKeyError),
        ({}, {f"{REGISTRY}.version": "jupiter"}, testlab.StandardConflictError),
        ({}, {f"{REGISTRY}.base_url": "no address"}, testlab.InfrastructureError),
        ({"binding_overrides": set()}, {}, testlab.BindingOverrideRefusedError),
        ({"data_dir": "/dev/null/data"}, {}, testlab.RecordsError),
    ],
)
async def test_a_wrong_set_up_has_its_own_exception(service, settings, more, expected):
    with pytest.raises(testlab.TestLabError) as raised:
        await TestlabPlayer(TestlabConfig(**settings)).run(KITS / "bound", {f"{REGISTRY}.base_url": service.url} | more)
    assert (raised.type, service.paths) == (expected, [])


@pytest.mark.parametrize("name", ["read.yaml", "absent.yaml"])
async def test_only_skippable_tests_can_be_skipped(player, variables, name):
    with pytest.raises(testlab.SkipNotAllowedError) as raised:
        await player.run(KITS / "parts", variables | {"skip_tests": [name]})
    assert raised.value.test_ids == [name]


@pytest.mark.parametrize("name", ["absent.tck", "damaged.tck", "empty-folder"])
async def test_an_unreadable_tck_is_named(player, name):
    Path("empty-folder").mkdir()
    Path("damaged.tck").write_text("no archive")
    with pytest.raises(testlab.PackageError, match=name):
        await player.run(name)
    with pytest.raises(ValueError, match=name):
        Loader().load(name)


def test_an_invalid_tck_has_its_findings():
    test = Path(shutil.copytree(KITS / "parts", "kit")) / "tests/read.yaml"
    test.write_text(test.read_text().replace("http/http_request", "http/htp_request"))
    with pytest.raises(testlab.InvalidTckError, match="htp_request") as raised:
        Loader().load("kit")
    assert any("htp_request" in finding["message"] for finding in raised.value.findings)


@pytest.mark.parametrize(
    ("mistake", "expected", "remedy"),
    [
        (lambda player, kit: player.run(kit, {"part": object()}), TypeError, r"runtime_vars\['part'\]"),
        (lambda player, kit: player.run(kit, {"part": float("nan")}), TypeError, r"runtime_vars\['part'\]"),
        (lambda player, kit: player.run(kit, ["part=1"]), TypeError, "dict"),
        (lambda player, kit: player.run(kit, job_id="a/b"), ValueError, "letters"),
        (lambda player, kit: player.run(kit, jobs=0), ValueError, "from 1"),
        (lambda player, kit: player.run(kit, evidense="x"), TypeError, "'evidence'"),
        (lambda player, kit: player.run(kit, evidence_for=["x"]), ValueError, "evidence=FILE"),
        (lambda player, kit: player.run(Loader().load(kit)), TypeError, "run_tck"),
        (lambda player, kit: player.run_tck(kit), TypeError, "Loader"),
        (lambda player, kit: TestlabPlayer({"server_port": 1}), TypeError, "ConfigLoader"),
        (lambda player, kit: TestlabPlayer(resource_prefix="acme:"), ValueError, "testlab:"),
    ],
)
async def test_a_wrong_call_says_what_to_do(player, mistake, expected, remedy):
    with pytest.raises(expected, match=remedy):
        await mistake(player, KITS / "parts")
