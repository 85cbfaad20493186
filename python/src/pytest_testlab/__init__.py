"""A pytest plugin that shows each test of a TCK as a test.

pytest loads this module in every project of the environment. So it only adds options, and `--testlab` loads the rest.
"""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("testlab", "conformance test kits").addoption
    add("--testlab", action="store_true", help="Collect TCKs too: .tck packages and index.yaml manifests")
    add("--testlab-var", action="append", default=[], metavar="NAME=VALUE", help="A run variable (repeatable)")
    add("--testlab-choose", action="append", default=[], metavar="STEP=OPTION", help="Answer a choice (repeatable)")
    add("--testlab-settings", metavar="FILE", help="The settings file, in place of testlab.config.yaml")
    add("--testlab-exact", action="store_true", help="Fail every check that does not also pass by exact rules")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("testlab"):
        config.pluginmanager.import_plugin("pytest_testlab.collection")
