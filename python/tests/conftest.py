import asyncio
import inspect
import os
import threading

import pytest
from support import KITS, PATIENCE, Service, command, free_port
from testlab import TestlabPlayer


def pytest_pyfunc_call(pyfuncitem):
    if not inspect.iscoroutinefunction(pyfuncitem.obj):
        return None
    arguments = {name: pyfuncitem.funcargs[name] for name in inspect.signature(pyfuncitem.obj).parameters}
    asyncio.run(asyncio.wait_for(pyfuncitem.obj(**arguments), PATIENCE))
    return True


@pytest.fixture(autouse=True)
def isolated(tmp_path, tmp_path_factory, monkeypatch):
    for name in list(os.environ):
        if name.startswith("TESTLAB_") or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    # The tests share the compiled steps.
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.setenv("TESTLAB_SERVER_PORT", str(free_port()))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def service():
    with Service() as service:
        threading.Thread(target=service.serve_forever, args=[0.01]).start()
        yield service
        service.shutdown()


@pytest.fixture
def variables(service):
    return {"base_url": service.url}


@pytest.fixture
def player():
    return TestlabPlayer()


@pytest.fixture
def package(tmp_path):
    command("compile", KITS / "parts/index.yaml", "-o", tmp_path / "parts.tck")
    return tmp_path / "parts.tck"


@pytest.fixture
def keys(tmp_path):
    for label in ("author", "operator"):
        command("keygen", "--out-dir", tmp_path / "keys", "--label", label)
    return tmp_path / "keys"


@pytest.fixture
def encrypted(tmp_path, keys):
    sealing = ["--compiler-keys", keys / "author", "--player-pub", keys / "operator/encryption.pub"]
    command("compile", KITS / "parts/index.yaml", *sealing, "-o", tmp_path / "sealed.tck")
    return tmp_path / "sealed.tck"
