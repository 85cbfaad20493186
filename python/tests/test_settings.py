from pathlib import Path

import pytest
from support import KITS
from testlab import (
    ConfigLoader,
    DtrBinding,
    Infrastructure,
    InfrastructureManager,
    SettingsError,
    SutBindings,
    TestlabConfig,
    TestlabPlayer,
    TestStatus,
)


def registry_at(url):
    return Infrastructure(sut=SutBindings(dtr=DtrBinding(base_url=url)))


def test_overrides_beat_the_environment_which_beats_the_file(monkeypatch):
    Path("testlab.config.yaml").write_text(
        "{default_timeout_s: 1, max_upload_bytes: 1, job_retention: 1,"
        " infrastructure: {sut: {connector: {api_key: open-sesame, api_key_header: x-key}}}}"
    )
    monkeypatch.setenv("TESTLAB_MAX_UPLOAD_BYTES", "2")
    monkeypatch.setenv("TESTLAB_JOB_RETENTION", "2")
    overrides = {"job_retention": 3, "max_upload_bytes": None, "infrastructure": registry_at("http://localhost:1")}
    config = ConfigLoader.load(cli_overrides=overrides)

    assert (config.default_timeout_s, config.max_upload_bytes, config.job_retention) == (1, 2, 3)
    sut = config.infrastructure.sut
    assert (sut.connector.api_key, sut.connector.api_key_header) == ("open-sesame", "x-key")
    assert sut.dtr.base_url == "http://localhost:1"
    assert "open-sesame" not in repr(config)
    assert TestlabConfig().default_timeout_s == 600


async def test_a_config_is_a_snapshot_that_can_be_changed(service, monkeypatch, tmp_path):
    config = TestlabConfig(infrastructure=registry_at(service.url))
    monkeypatch.setenv("TESTLAB_NETWORK", "nonsense")
    config.data_dir = tmp_path / "moved"
    result = await TestlabPlayer(config).run(KITS / "bound")
    assert (result.status, result.trace.is_relative_to(config.data_dir)) == (TestStatus.COMPLETED, True)


async def test_a_run_takes_the_active_bindings(service):
    manager = InfrastructureManager(registry_at(f"{service.url}/old"))
    player = TestlabPlayer(infrastructure=manager)
    await player.run(KITS / "bound")
    manager.register("new", Infrastructure(), activate=True)
    manager.overlay(registry_at(f"{service.url}/new"))
    await player.run(KITS / "bound")
    assert service.paths == ["/old/parts/P-1", "/new/parts/P-1"]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"cli_overrides": {"log_dir": "x"}}, "log_dir"),
        ({"cli_overrides": {"server_port": "many"}}, "server_port"),
        ({"config_path": "absent.yaml"}, "absent.yaml"),
    ],
)
def test_a_bad_setting_is_named(arguments, named):
    with pytest.raises(SettingsError, match=named):
        ConfigLoader.load(**arguments)
