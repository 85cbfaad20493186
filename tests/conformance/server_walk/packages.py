"""Checks of the package store, and of runs that start from a package."""

import hashlib
import re

from harness import FIXTURES, JsonObject

from server_walk.client import JOBS, PACKAGES, Client, pick, verdicts
from server_walk.echo import Echo
from server_walk.process import UPLOAD_LIMIT
from server_walk.tally import Tally


def package_store(api: Client, check: Tally, sut: Echo) -> None:
    content = (FIXTURES / "readable.tck").read_bytes()
    status, package = api.upload("parts-kit-2.1.tck", content)
    place = f"{PACKAGES}/{package['package_id']}"
    check.equal("upload", status, 201)
    check.equal("id is 12 hex digits", bool(re.fullmatch("[0-9a-f]{12}", package["package_id"])), True)
    check.equal("name splits at the last hyphen", pick(package, "name", "version"), ["parts-kit", "2.1"])
    check.equal(
        "size and SHA-256", pick(package, "size_bytes", "checksum"), [len(content), hashlib.sha256(content).hexdigest()]
    )
    check.intend("format of a readable package", lambda: package["format"], "PLAIN")
    listed = api.get(PACKAGES).body
    check.equal(
        "listed", [pick(item, "package_id", "checksum") for item in listed], [pick(package, "package_id", "checksum")]
    )
    check.intend("listed with name and version", lambda: pick(listed[0], "name", "version"), ["parts-kit", "2.1"])
    check.equal("delete", api.call("DELETE", place).status, 204)
    check.equal("delete again", api.call("DELETE", place).status, 404)
    check.equal("delete with a malformed id", api.call("DELETE", f"{PACKAGES}/not-an-id").status, 404)
    check.equal("run after delete", api.post("/testlab/run/package", {"package_id": package["package_id"]}).status, 404)


def refused_uploads(api: Client, check: Tally, sut: Echo) -> None:
    content, before = (FIXTURES / "readable.tck").read_bytes(), api.get(PACKAGES).body
    for name in ("../parts-1.0.tck", "sub/parts-1.0.tck", "parts-1.0.zip", "-1.0.tck"):
        check.equal(f"file name {name}", api.upload(name, content).status, 400)
    check.equal(
        "one byte over the limit", api.upload("big-1.0.tck", content.ljust(UPLOAD_LIMIT + 1, b"\0")).status, 413
    )
    check.equal(
        "url-encoded form", api.call("POST", PACKAGES, b"file=x", "application/x-www-form-urlencoded").status, 415
    )
    check.equal("nothing was stored", api.get(PACKAGES).body, before)


def package_run(api: Client, check: Tally, sut: Echo) -> None:
    package = api.upload_fixture("readable.tck")
    inputs = {"base": sut.url, "client_secret": "walk-secret-value"}
    sut.paths.clear()
    reply, job = api.run_package({"package_id": package["package_id"], "runtime_vars": inputs})
    check.equal("accepted", reply.status, 202)
    check.intend("the returned id is the job that ran", lambda: reply.body["job_id"], job["job_id"])
    check.equal("job", pick(job, "status", "tck_id", "error"), ["COMPLETED", "parts", None])
    check.equal("job id is 32 hex digits", bool(re.fullmatch("[0-9a-f]{32}", job["job_id"])), True)
    check.equal("times are set", all(pick(job, "created_at", "started_at", "finished_at")), True)
    check.equal("inputs, with the secret masked", job["runtime_vars"], {"base": sut.url, "client_secret": "***"})
    check.equal("verdicts", verdicts(api.job(job["job_id"])), [("register", "COMPLETED"), ("ping", "COMPLETED")])
    check.equal("calls made", sut.paths, ["/echo/parts", "/echo/ping"])
    step = api.job(job["job_id"])["result"]["tests"][0]["execution"][0]
    check.equal(
        "step", pick(step, "step_name", "phase", "status"), ["register[send]:http/http_request", "EXECUTION", "PASSED"]
    )
    completed, failed = (api.get(f"{JOBS}?status={status}").body for status in ("completed", "FAILED"))
    check.equal("filter finds it", job["job_id"] in [item["job_id"] for item in completed], True)
    check.equal("filter leaves it out", job["job_id"] in [item["job_id"] for item in failed], False)
    check.equal("unknown filter", api.get(f"{JOBS}?status=sleepy").status, 400)

    _, job = api.run_package(
        {"path": package["file_path"], "runtime_vars": {"base": sut.url, "skip_tests": ["ping.yaml"]}}
    )
    check.equal(
        "by path, skipping a test", verdicts(api.job(job["job_id"])), [("register", "COMPLETED"), ("ping", "SKIPPED")]
    )
    _, job = api.run_package({"package_id": package["package_id"]})
    check.equal("missing input fails the job and is named", (job["status"], "base" in job["error"]), ("FAILED", True))


def refused_runs(api: Client, check: Tally, sut: Echo) -> None:
    refusals: list[tuple[str, JsonObject, int]] = [
        ("neither id nor path", {}, 400),
        ("unknown id", {"package_id": "0123456789ab"}, 404),
        ("malformed id", {"package_id": "nope"}, 404),
        ("path outside the store", {"path": str(FIXTURES / "readable.tck")}, 403),
    ]
    for what, request, status in refusals:
        check.equal(what, api.post("/testlab/run/package", request).status, status)
    check.intend("body is not JSON", lambda: api.post("/testlab/run/package", b"{").status, 400)
    for method, action in (
        ("GET", ""),
        ("GET", "/stream"),
        ("POST", "/pause"),
        ("POST", "/resume"),
        ("POST", "/cancel"),
    ):
        check.equal(f"unknown job{action}", api.call(method, f"{JOBS}/{'0' * 32}{action}").status, 404)


def sealed_packages(api: Client, check: Tally, sut: Echo) -> None:
    sut.paths.clear()
    tampered = api.upload_fixture("tampered-payload.tck")
    reply = api.post("/testlab/run/package", {"package_id": tampered["package_id"], "runtime_vars": {"base": sut.url}})
    check.intend("a tampered package fails its job", lambda: api.settled(reply.body["job_id"], 5)["status"], "FAILED")
    package = api.upload_fixture("encrypted-hybrid.tck")
    check.equal("format", package["format"], "ENCRYPTED")
    _, job = api.run_package({"package_id": package["package_id"], "runtime_vars": {"base": sut.url}})
    check.equal("runs with the server's own keys", job["status"], "COMPLETED")
    check.equal("only the intact package made calls", sut.paths, ["/echo/parts", "/echo/ping"])
