"""Runs TCKs."""

import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Unpack

from testlab._binary import StrPath
from testlab._kit import Kit, existing
from testlab._protocol import Message, as_json
from testlab.authoring.test import Tck
from testlab.config.loader import ConfigLoader
from testlab.config.settings import TestlabConfig, checked, settings_request
from testlab.infrastructure.profiles import InfrastructureManager
from testlab.models.primitives.exceptions import PackageError
from testlab.models.runtime.results import TckResult
from testlab.player.execution._run import Run
from testlab.player.execution.monitor import ExecutionMonitor
from testlab.player.execution.options import RunOptions, options_request
from testlab.player.execution.session import TckSession
from testlab.player.jobs import JobManager


class TestlabPlayer:
    """Each run is a process of its own, so runs may overlap. Starting one approves it, as `--yes` does.

    Cancelling the task that awaits a run cancels the run, and the task ends once teardown has.
    """

    __test__ = False

    def __init__(
        self,
        config: TestlabConfig | None = None,
        infrastructure: InfrastructureManager | None = None,
        *,
        resource_prefix: str = "testlab:",
    ) -> None:
        if resource_prefix != "testlab:":
            raise ValueError("resource_prefix must be 'testlab:', which `testlab clean` and evidence rely on")
        if not isinstance(infrastructure, InfrastructureManager | None):
            raise TypeError("infrastructure must be an InfrastructureManager(Infrastructure(...))")
        self._config = ConfigLoader.load() if config is None else checked(config)
        self.infrastructure = infrastructure or InfrastructureManager.from_config(self._config)
        self.jobs = JobManager()
        self.monitor = ExecutionMonitor()

    async def run(
        self,
        path: StrPath,
        runtime_vars: Mapping[str, Any] | None = None,
        job_id: str | None = None,
        **options: Unpack[RunOptions],
    ) -> TckResult:
        """Runs a package, a manifest, or the folder of an `index.yaml`."""
        if isinstance(path, Tck):
            raise TypeError("run takes a path. Pass a loaded Tck to run_tck.")
        request, file = {"command": "run", **options_request(options)}, Path(path).expanduser()

        def report(stage: str, **details: object) -> None:
            if file.suffix == ".tck":
                self.monitor._publish(f"tck.package.verify.{stage}", {"package": file.name, **details})

        report("start", encrypted=_is_encrypted(file))
        try:
            run = self._start(request, Kit(existing(file)), runtime_vars, job_id, lambda: report("passed", checksum=""))
            return await run.result()
        except PackageError as error:
            report("failed", error=str(error))
            raise

    async def run_tck(
        self,
        tck: Tck,
        runtime_vars: Mapping[str, Any] | None = None,
        job_id: str | None = None,
        **options: Unpack[RunOptions],
    ) -> TckResult:
        """Runs a loaded TCK: every test in the manifest's order, those on demand too."""
        request = {"command": "run", **options_request(options)}
        return await self._start(request, _kit_of(tck), runtime_vars, job_id).result()

    async def open_session(
        self,
        tck: Tck,
        runtime_vars: Mapping[str, Any] | None = None,
        job_id: str | None = None,
        *,
        exact: bool = False,
    ) -> TckSession:
        """Starts a run that plays no test until it is asked to."""
        run = self._start({"command": "session", "exact": bool(exact)}, _kit_of(tck), runtime_vars, job_id)
        await run.wait_for(run.opened)
        if not run.opened.done():
            # This raises the refusal.
            await run.result()
        return TckSession(run)

    def _start(
        self,
        request: Message,
        kit: Kit,
        runtime_vars: Mapping[str, Any] | None,
        job_id: str | None,
        on_loaded: Callable[[], None] = lambda: None,
    ) -> Run:
        if not isinstance(job_id, str | None):
            raise TypeError(f"job_id must be text, not a {type(job_id).__name__}")
        settings = settings_request(self._config, infrastructure=self.infrastructure.active)
        request = {**request, **settings, "inputs": as_json(runtime_vars, "runtime_vars"), "run_id": job_id}
        return Run(request, kit, self._config.keys_dir, self.jobs, self.monitor, on_loaded)


def _kit_of(tck: Tck) -> Kit:
    if not isinstance(tck, Tck):
        raise TypeError(f"A loaded Tck is needed, not a {type(tck).__name__}. Get one from Loader().load(path).")
    return tck._kit


def _is_encrypted(package: Path) -> bool:
    try:
        with zipfile.ZipFile(package) as archive:
            return "payload.enc" in archive.namelist()
    except (OSError, zipfile.BadZipFile):
        return False
