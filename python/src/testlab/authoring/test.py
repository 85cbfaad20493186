"""A loaded TCK and its tests."""

import json
import os
from collections.abc import Collection
from typing import Any

from testlab import _binary
from testlab._kit import Kit
from testlab._protocol import Message
from testlab.config.settings import TestlabConfig
from testlab.models.authoring.definitions import VariableDefinition
from testlab.models.authoring.infrastructure import InfrastructureConfig
from testlab.models.primitives.enums import VariableSource
from testlab.models.primitives.exceptions import PackageError
from testlab.models.runtime.inspection import CheckpointEntry, TckInspectionResult


class Test:
    __test__ = False

    def __init__(self, described: Message, tck: Message) -> None:
        self.test_id: str = described["file"]
        """Its entry in the manifest, such as `read.yaml`, which is what `skip_tests` takes."""
        self.id: str = described["id"]
        """The `id` inside its file, by which results and events name it."""
        self.name: str = described["name"]
        self.description: str | None = described["description"]
        self.skippable: bool = described["skippable"]
        self.on_demand: bool = described["on_demand"]
        """The manifest marks it `async: true`."""
        self.dataspace_version = release_of(described, tck)
        self._step_count: int = described["steps"]

    def step_count(self) -> int:
        return self._step_count

    def __repr__(self) -> str:
        return f"<Test {self.test_id}>"


class Tck:
    """What `Loader.load` gives. It can be run any number of times."""

    def __init__(self, kit: Kit, config: TestlabConfig, loaded: Message) -> None:
        described = loaded["tck"]
        self.id: str = described["id"]
        self.name: str = described["name"]
        self.version: str = described["version"]
        self.description: str | None = described["description"]
        self.digest: str | None = described["digest"]
        self.tests = tests_of(described)
        self.warnings: list[dict[str, Any]] = loaded["warnings"]
        """As `testlab validate --json` lists them."""
        self._variables = [_variable(variable) for variable in described["variables"]]
        self._required = {variable["id"] for variable in described["variables"] if variable["required"]}
        self._kit, self._config = kit, config

    def test_count(self) -> int:
        return len(self.tests)

    def total_steps(self) -> int:
        return sum(map(Test.step_count, self.tests))

    def skippable_tests(self) -> list[str]:
        return [test.test_id for test in self.tests if test.skippable]

    def all_variables(self) -> dict[str, VariableDefinition]:
        """The default of a secret is None."""
        return {variable.name: variable for variable in self._variables}

    def required_variables(self) -> dict[str, VariableDefinition]:
        """The inputs without which a run is refused."""
        return {variable.name: variable for variable in self._variables if variable.name in self._required}

    def inspect(self) -> TckInspectionResult:
        return TckInspectionResult.model_validate(self._inspected()["inspection"])

    def infrastructure_requirements(self) -> InfrastructureConfig:
        return InfrastructureConfig.model_validate(self._inspected("--infrastructure")["infrastructure"])

    def checkpoints(self, skip_tests: Collection[str] = ()) -> tuple[CheckpointEntry, ...]:
        skips = _binary.flags(skip_tests=",".join(skip_tests) or None)
        return tuple(map(CheckpointEntry.model_validate, self._inspected("--checkpoints", *skips)["checkpoints"]))

    def __repr__(self) -> str:
        return f"<Tck {self.id} {self.version}>"

    def _inspected(self, *flags: str) -> Any:
        if self._kit.package is None:
            raise PackageError(f"Only a package can be inspected. Make one of {self._kit.path} with `testlab compile`.")
        folders = {
            "TESTLAB_KEYS_DIR": str(self._config.keys_dir),
            "TESTLAB_TRUST_STORE_DIR": str(self._config.trust_store_dir),
        }
        with self._kit.on_disk(self._config.keys_dir) as paths:
            arguments = [paths.pop("path"), *_binary.flags(**paths), *flags]
            done = _binary.call("inspect", "--json", *arguments, environment=os.environ | folders)
        if done.returncode != 0:
            raise PackageError(_binary.complaint(done.stderr or done.stdout))
        return json.loads(done.stdout)


def tests_of(described: Message) -> list[Test]:
    return [Test(test, described) for test in described["tests"] if not test["is_preconditions"]]


def release_of(test: Message, tck: Message) -> str:
    """The dataspace release of a test or its result. TestLab's programs expect one, even if the test states none."""
    return test["dataspace_version"] or tck["dataspace_version"] or "saturn"


def _variable(described: Message) -> VariableDefinition:
    source = VariableSource("value" if described["source"] == "register" else described["source"])
    shared = {name: described[name] for name in ("type", "default", "description", "placeholder", "scope", "secret")}
    return VariableDefinition(name=described["id"], source=source, runtime=source is VariableSource.INPUT, **shared)
