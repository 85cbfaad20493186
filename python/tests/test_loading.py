import tempfile

import pytest
from support import KITS
from testlab import Loader, PackageError, TestStatus, VariableScope, VariableSource


async def test_a_loaded_package_lists_its_variables_and_outlives_its_file(player, package, variables):
    tck = Loader().load(package)
    package.unlink()

    assert (tck.id, tck.name, tck.version, tck.test_count(), tck.total_steps()) == ("parts", "Parts", "1.2.0", 3, 3)
    assert tck.skippable_tests() == ["unknown.yaml"]
    assert tck.all_variables()["part"].default == "P-1"
    [(name, required)] = tck.required_variables().items()
    assert (name, required.source, required.scope) == ("base_url", VariableSource.INPUT, VariableScope.SUT)
    assert (tck.inspect().total_validations, tck.checkpoints(), tck.infrastructure_requirements().sut) == (3, (), {})
    assert (await player.run_tck(tck, runtime_vars=variables)).status is TestStatus.COMPLETED


async def test_keys_in_memory_open_a_package_and_leave_no_file(player, encrypted, keys, variables, monkeypatch):
    (staging := keys.with_name("staging")).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(staging))
    files = ["operator/encryption.pem", "author/signing.pub", "operator/encryption_pq.pem"]
    tck = Loader().load(encrypted, *((keys / file).read_bytes() for file in files), require_hybrid=True)

    assert tck.inspect().name == "Parts"
    async with await player.open_session(tck, variables) as session:
        assert list(staging.iterdir()) == []
        assert (await session.run_test("read")).status is TestStatus.COMPLETED


def test_an_encrypted_package_needs_its_keys(encrypted):
    with pytest.raises(PackageError, match="encrypted|trust"):
        Loader().load(encrypted)
    with pytest.raises(TypeError, match="read_bytes"):
        Loader().load(encrypted, "keys/operator")


def test_sources_cannot_be_inspected():
    with pytest.raises(PackageError, match="testlab compile"):
        Loader().load(KITS / "parts").inspect()
