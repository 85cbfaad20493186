"""Checks of tests that are posted as YAML: their events, their mocks, and the control of their jobs."""

import time
from urllib.parse import urlsplit

from harness import FIXTURES, Json

from server_walk.client import JOBS, Client, as_test, eventually, pick, verdicts
from server_walk.echo import Echo
from server_walk.tally import Tally

ACTIVE = {"RUNNING", "WAITING"}
QUICK = """\
execution:
  - id: encode
    uses: util/base64
    with: {input: hello}
    returns: {value: {type: string}}
    validate:
      - {uses: validate/assert, with: {input: value, operator: equals, value: %s}}
"""
WAITING = """\
setup:
  - id: hook
    uses: mock/api
    with: {path: %s, public: true, response_status: 202, response_body: {taken: true}}
    returns: {mock: {type: object}}
execution:
  - id: wait
    uses: mock/wait/http_request
    with: {mock: "${{ setup.hook.mock }}", timeout_s: 60}
"""
GUARDED = WAITING.replace("public: true, ", "")
SLOW = "execution:\n" + "".join(f"  - {{id: nap{n}, uses: flow/delay, with: {{seconds: 1}}}}\n" for n in range(3))
CHOICE = """\
execution:
  - id: pick
    uses: flow/select
    with: {options: [red, green], timeout_s: 60}
"""


def compile_yaml(api: Client, check: Tally, sut: Echo) -> None:
    def outcome(text: str) -> tuple[int, str, list[str]]:
        status, body = api.post_yaml("/testlab/compile", text)
        return status, body["status"], [error["path"] for error in body["errors"]]

    manifest = (FIXTURES / "parts/index.yaml").read_text()
    check.equal("manifest", outcome(manifest), (200, "ok", []))
    check.equal("test", outcome(as_test("a", QUICK % "aGVsbG8=")), (200, "ok", []))
    check.equal("manifest without id", outcome(manifest.replace("id: parts\n", "")), (200, "error", ["id"]))
    check.equal("unknown kind", outcome("kind: poem\n"), (200, "error", ["kind"]))
    check.equal("unknown step", outcome(as_test("a", "execution: [{uses: no/such}]\n"))[:2], (200, "error"))
    for what, text in (("empty body", ""), ("broken YAML", "a: [1"), ("a list", "- 1")):
        check.equal(what, outcome(text), (200, "error", [""]))


def yaml_run_and_stream(api: Client, check: Tally, sut: Echo) -> None:
    reply = api.post_yaml(f"{JOBS}/run/yaml", as_test("quick", QUICK % "aGVsbG8="))
    job_id = reply.body["job_id"]
    check.equal("accepted", (reply.status, reply.body["status"].upper()), (202, "QUEUED"))
    with api.stream(job_id) as live:
        check.equal("content type", live.response.getheader("Content-Type", "").split(";")[0], "text/event-stream")
        live.until("job.completed")
        check.equal("stream ends with the job", live.next(), None)
    check.equal(
        "events",
        live.events(),
        [
            "job.started",
            "test.started",
            "step.started",
            "assertion.result",
            "step.completed",
            "test.completed",
            "job.completed",
        ],
    )
    check.equal("ids count from 1", [frame.id for frame in live.frames], list(range(1, len(live.frames) + 1)))
    check.equal(
        "kind and job in every frame",
        [pick(frame.data, "kind", "job_id") for frame in live.frames],
        [[event.replace(".", "_"), job_id] for event in live.events()],
    )
    check.equal(
        "step frame",
        pick(live.frames[2].data, "test_id", "step_id", "step_type", "phase"),
        ["quick", "encode", "util/base64", "execution"],
    )
    with api.stream(job_id, last_id=3) as replay:
        replay.until("job.completed")
        check.equal("replay after Last-Event-ID", replay.frames, live.frames[3:])
        check.intend("replay ends with the job", replay.next, None)
    check.equal("job", api.settled(job_id)["status"], "COMPLETED")


def failing_and_refused_yaml(api: Client, check: Tally, sut: Echo) -> None:
    job_id = api.start_test("wrong", QUICK % "other")
    with api.stream(job_id) as live:
        live.until("job.failed")
    check.equal("events", live.events()[-3:], ["step.failed", "test.completed", "job.failed"])
    check.equal("verdicts", verdicts(api.settled(job_id)), [("wrong", "FAILED")])
    for what, text, status in (
        ("empty body", "", 400),
        ("broken YAML", "a: [1", 400),
        ("a list", "- 1", 400),
        ("not a test", "kind: test\n", 422),
    ):
        check.equal(what, api.post_yaml(f"{JOBS}/run", text).status, status)
    check.intend(
        "starts without a stream",
        lambda: api.settled(api.start_test("alone", QUICK % "aGVsbG8="), 5)["status"],
        "COMPLETED",
    )


def callback(api: Client, check: Tally, sut: Echo) -> None:
    check.equal("nothing listens yet", api.post("/testlab/callbacks/done", {}).status, 404)
    job_id = api.start_test("called", WAITING % "/callbacks/done")
    with api.stream(job_id) as live:
        listener = live.until("step.waiting").data["listener"]
        check.equal(
            "listener",
            pick(listener, "method", "url"),
            ["POST", f"http://localhost:{api.port}/runs/{job_id}/callbacks/done"],
        )
        job = api.job(job_id)
        check.equal(
            "job is under way", (job["status"] in ACTIVE, job["current_test"], job["result"]), (True, "called", None)
        )
        check.equal(
            "the mock answers", api.post("/testlab/callbacks/done?n=1", {"state": "ready"}), (202, {"taken": True})
        )
        request = live.until("step.received").data["request"]
        check.equal(
            "received",
            pick(request, "path", "query_params", "payload"),
            ["/callbacks/done", {"n": "1"}, {"state": "ready"}],
        )
        live.until("job.completed")
    check.equal(
        "step output",
        api.settled(job_id)["result"]["tests"][0]["execution"][1]["output"]["request_body"],
        {"state": "ready"},
    )
    check.equal(
        "the mock ends with its job",
        eventually(lambda: api.post(urlsplit(listener["url"]).path, {}).status == 404, 2),
        True,
    )


def callback_without_key(api: Client, check: Tally, sut: Echo) -> None:
    with api.stream(api.start_test("guarded", GUARDED % "/guarded")) as live:
        path = urlsplit(live.until("step.waiting").data["listener"]["url"]).path
        check.equal("refused", api.post(path, {}).status, 401)
        check.equal("the wait fails", live.until("step.failed").data["result"]["error_code"], "MOCK_CALL_REFUSED")
        live.until("job.failed")


def two_jobs_on_one_path(api: Client, check: Tally, sut: Echo) -> None:
    first = api.start_test("first", WAITING % "/shared")
    with api.stream(first) as live:
        live.until("step.waiting")
        second = api.start_test("second", WAITING % "/shared")
        with api.stream(second) as other:
            other.until("step.waiting")
        check.equal("an address naming no run", api.post("/shared", {}).status, 409)
        check.equal("the second job's address", api.post(f"/runs/{second}/shared", {}).status, 202)
        check.equal(
            "only that job ends",
            (api.settled(second)["status"], api.job(first)["status"] in ACTIVE),
            ("COMPLETED", True),
        )
        check.equal("the first job's address", api.post(f"/runs/{first}/shared", {}).status, 202)
        live.until("job.completed")
        check.intend("a stream carries one job", lambda: {frame.data["job_id"] for frame in live.frames}, {first})
    check.equal("the first job ends", api.settled(first)["status"], "COMPLETED")


def pause_and_resume(api: Client, check: Tally, sut: Echo) -> None:
    job_id = api.start_test("paused", SLOW)
    with api.stream(job_id) as live:
        live.until("step.started")
        check.equal("resume while running", api.post(f"{JOBS}/{job_id}/resume").status, 409)
        check.equal("pause", api.post(f"{JOBS}/{job_id}/pause"), (200, {"job_id": job_id, "status": "PAUSED"}))
        check.equal("pause twice", api.post(f"{JOBS}/{job_id}/pause").status, 409)
        live.until("job.held")
        time.sleep(0.3)
        check.equal("job is paused", api.job(job_id)["status"], "PAUSED")
        check.equal("resume", api.post(f"{JOBS}/{job_id}/resume"), (200, {"job_id": job_id, "status": "RUNNING"}))
        live.until("job.completed")
    held = live.events().index("job.held")
    check.equal(
        "no step runs while held",
        live.events()[held : held + 4],
        ["job.held", "job.resumed", "job.restored", "step.started"],
    )
    check.equal("pause was announced", "job.paused" in live.events()[:held], True)
    for action in ("pause", "resume"):
        check.equal(f"{action} a finished job", api.post(f"{JOBS}/{job_id}/{action}").status, 409)
    api.post(f"{JOBS}/{job_id}/cancel")
    check.equal("cancel leaves a finished job alone", api.job(job_id)["status"], "COMPLETED")


def pause_during_a_wait(api: Client, check: Tally, sut: Echo) -> None:
    job_id = api.start_test("held", WAITING % "/held")
    with api.stream(job_id) as live:
        path = urlsplit(live.until("step.waiting").data["listener"]["url"]).path
        check.equal("pause", api.post(f"{JOBS}/{job_id}/pause").status, 200)
        left = live.until("step.suspended").data["remaining_s"]
        live.until("job.held")
        check.equal("mocks are withdrawn", api.post(path, {}).status, 404)
        api.post(f"{JOBS}/{job_id}/resume")
        check.equal("the clock stood still", pick(live.until("step.waiting").data, "timeout_s", "pauses"), [left, 1])
        check.equal("mocks are back", api.post(path, {}).status, 202)
        live.until("job.completed")


def selection(api: Client, check: Tally, sut: Echo) -> None:
    job_id = api.start_test("choice", CHOICE)
    place = f"{JOBS}/{job_id}/select"
    with api.stream(job_id) as live:
        options = live.until("step.selecting").data["selection"]["options"]
        check.equal("options", [option["id"] for option in options], ["red", "green"])
        check.equal("no value", api.post(place, {"step_id": "pick"}).status, 400)
        check.equal("value not offered", api.post(place, {"value": "blue"}).status, 400)
        check.equal("another step", api.post(place, {"value": "red", "step_id": "other"}).status, 409)
        check.equal(
            "answer",
            api.post(place, {"value": "green", "step_id": "pick"}),
            (200, {"job_id": job_id, "value": "green"}),
        )
        check.equal("selected", live.until("step.selected").data["option"]["id"], "green")
        live.until("job.completed")
    check.equal("no open question", api.post(place, {"value": "red"}).status, 409)


def cancel(api: Client, check: Tally, sut: Echo) -> None:
    job_id = api.start_test("cancelled", SLOW)
    with api.stream(job_id) as live:
        live.until("step.started")
        check.equal("cancel", api.post(f"{JOBS}/{job_id}/cancel"), (200, {"job_id": job_id, "status": "CANCELLED"}))
        live.until("job.cancelled")
        check.equal("stream ends with the job", live.next(), None)
    check.equal("pause a cancelled job", api.post(f"{JOBS}/{job_id}/pause").status, 409)
    result = eventually(lambda: api.job(job_id)["result"])
    check.equal("stays cancelled", api.job(job_id)["status"], "CANCELLED")
    check.intend("later steps never ran", lambda: passed_steps(result) < 3, True)


def passed_steps(result: Json) -> int:
    return [step["status"] for step in result["tests"][0]["execution"]].count("PASSED")
