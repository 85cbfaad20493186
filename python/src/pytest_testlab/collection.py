"""Finds TCKs, and makes an item of each of their tests."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
from testlab import Loader, Test, TestLabError

from pytest_testlab.kit_run import KitRun
from pytest_testlab.options import Options

_OPTIONS = pytest.StashKey[Options]()
_SUMMARY = pytest.StashKey[list[str]]()
# Other tools have files named index.yaml too.
_MANIFEST = re.compile(rb"""\b(syntax|testlab)["']?\s*:\s*["']?v1""")


@pytest.fixture(scope="session")
def testlab_variables() -> dict[str, Any]:
    """The run variables of a TCK. Override it in a conftest.py, for instance to start the system under test."""
    return {}


def pytest_configure(config: pytest.Config) -> None:
    config.stash[_OPTIONS], config.stash[_SUMMARY] = Options.of(config), []
    config.addinivalue_line("markers", "testlab: a test of a TCK")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    is_named = file_path.suffix in (".yaml", ".yml") and parent.session.isinitpath(file_path)
    is_found = file_path.name == "index.yaml" and _MANIFEST.search(file_path.read_bytes())
    return KitFile.from_parent(parent, path=file_path) if is_named or is_found or file_path.suffix == ".tck" else None


def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    if lines := config.stash[_SUMMARY]:
        terminalreporter.section("testlab")
        terminalreporter.line("\n".join(lines))


class KitFile(pytest.Module):
    """It counts as a module, so that its tests can use fixtures of that scope."""

    obj = None
    kit_run: KitRun | None = None

    def collect(self) -> Iterator[pytest.Item]:
        options = self.config.stash[_OPTIONS]
        try:
            tck = Loader(options.settings).load(self.path)
        except TestLabError as error:
            raise self.CollectError(str(error)) from None
        self.kit_run = KitRun(tck, options, self._notify, self.config.stash[_SUMMARY].append)
        for test in tck.tests:
            yield self._item(self.kit_run, test)

    def teardown(self) -> None:
        if self.kit_run:
            self.kit_run.close()

    def _item(self, kit_run: KitRun, test: Test) -> pytest.Item:
        def play(testlab_variables: dict[str, Any]) -> None:
            kit_run.play(test, testlab_variables)

        item = KitItem.from_parent(self, name=test.id, callobj=play)
        item.add_marker("testlab")
        item.extra_keyword_matches.add(test.test_id)
        return item

    def _notify(self, text: str) -> None:
        """Writes past pytest's capture, since somebody must act before the test can end."""
        plugins = self.config.pluginmanager
        terminal, capture = plugins.get_plugin("terminalreporter"), plugins.get_plugin("capturemanager")
        if terminal:
            with capture.global_and_fixture_disabled() if capture else contextlib.nullcontext():
                terminal.write(f"\n{text}\n", flush=True, yellow=True)


class KitItem(pytest.Function):
    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
