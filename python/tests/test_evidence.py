from pathlib import Path

import pytest
from support import KITS
from testlab import EvidenceError, Loader, TestlabConfig, TestlabPlayer, verify


@pytest.fixture
def operator(keys):
    return TestlabPlayer(TestlabConfig(keys_dir=keys / "operator"))


async def test_evidence_verifies_for_its_signer_and_system_only(operator, keys, package, variables):
    result = await operator.run(package, variables, evidence="run.evidence", participant="Acme")
    demands = {"signer_pub": keys / "operator/signing.pub", "kit": KITS / "parts", "expect": variables}

    found = verify(result.evidence.file, **demands)
    assert (found.verified, found.status, found.participant) == (True, "PASSED", "Acme")
    assert found.signer.fingerprint == result.evidence.signer
    for wrong in ({"signer_pub": keys / "author/signing.pub"}, {"expect": {"base_url": "http://localhost:1"}}):
        found = verify("run.evidence", **demands | wrong)
        assert not found
        assert found.problems


async def test_a_caveat_must_be_accepted(operator, keys, variables):
    await operator.run(KITS / "parts", variables, only="read", evidence="run.evidence")
    demands = {"signer_pub": keys / "operator/signing.pub", "kit": KITS / "parts"}
    assert verify("run.evidence", **demands).reservations
    assert verify("run.evidence", **demands, accept=["partial"])
    with pytest.raises(ValueError, match="partail"):
        verify("run.evidence", **demands, accept=["partail"])


async def test_evidence_of_a_loaded_package_is_signed_and_encrypted(operator, keys, encrypted, variables):
    files = ["operator/encryption.pem", "author/signing.pub", "operator/encryption_pq.pem"]
    tck = Loader().load(encrypted, *((keys / file).read_bytes() for file in files))
    await operator.run_tck(tck, variables, evidence="run.evidence", evidence_for=[keys / "author/encryption.pub"])

    demands = {"signer_pub": keys / "operator/signing.pub", "kit": KITS / "parts"}
    assert verify("run.evidence", **demands).intact is None
    assert verify("run.evidence", **demands, player_keys=keys / "author")


async def test_evidence_that_cannot_be_written_is_an_error(player, variables):
    Path("taken").touch()
    with pytest.raises(EvidenceError, match="taken"):
        await player.run(KITS / "parts", variables, evidence="taken/run.evidence")


def test_a_missing_file_is_a_finding():
    assert "No such file" in verify("absent.evidence").problems[0]
