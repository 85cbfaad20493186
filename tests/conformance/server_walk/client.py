"""A client of the server's HTTP API and its event streams."""

import contextlib
import http.client
import json
import time
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from harness import FIXTURES, Json, JsonObject

JOBS = "/testlab/tck-execution"
PACKAGES = "/testlab/packages"
PATIENCE_S = 20
FINISHED = {"COMPLETED", "FAILED", "CANCELLED", "TIMED_OUT"}

Observed = TypeVar("Observed")


class Reply(NamedTuple):
    status: int
    body: Json


class Frame(NamedTuple):
    id: int
    event: str
    data: JsonObject


class Stream:
    """One open Server-Sent Events connection."""

    def __init__(self, connection: http.client.HTTPConnection) -> None:
        self.connection = connection
        self.response = connection.getresponse()
        self.frames: list[Frame] = []

    def next(self) -> Frame | None:
        """The next frame, or None once the server has closed the stream."""
        fields: dict[str, str] = {}
        deadline = time.monotonic() + PATIENCE_S
        while line := self.response.readline().decode():
            if time.monotonic() > deadline:
                raise TimeoutError("only keep-alives arrived")
            name, _, value = line.rstrip("\r\n").partition(":")
            if name:
                fields[name] = value.removeprefix(" ")
            elif not line.strip() and fields:
                self.frames.append(Frame(int(fields["id"]), fields["event"], json.loads(fields["data"])))
                return self.frames[-1]
        return None

    def until(self, event: str) -> Frame:
        while frame := self.next():
            if frame.event == event:
                return frame
        raise EOFError(f"the stream ended before {event}: {self.events()}")

    def events(self) -> list[str]:
        return [frame.event for frame in self.frames]

    def close(self) -> None:
        self.response.close()
        self.connection.close()


class Client:
    def __init__(self, port: int) -> None:
        self.port = port

    def send(
        self, method: str, path: str, body: bytes | None = None, headers: dict[str, str] | None = None
    ) -> http.client.HTTPConnection:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)
        connection.request(method, path, body, headers or {})
        return connection

    def call(
        self, method: str, path: str, body: JsonObject | bytes | None = None, content_type: str = "application/json"
    ) -> Reply:
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        headers = {"Content-Type": content_type} if data else {}
        with contextlib.closing(self.send(method, path, data, headers)) as connection:
            response = connection.getresponse()
            text = response.read().decode(errors="replace")
        is_json = text and "json" in response.getheader("Content-Type", "")
        return Reply(response.status, json.loads(text) if is_json else text)

    def get(self, path: str) -> Reply:
        return self.call("GET", path)

    def post(self, path: str, body: JsonObject | bytes | None = None) -> Reply:
        return self.call("POST", path, body)

    def post_yaml(self, path: str, text: str) -> Reply:
        return self.call("POST", path, text.encode(), "application/x-yaml")

    def upload(self, name: str, content: bytes) -> Reply:
        boundary = "testlab-walk-boundary"
        head = (
            f"--{boundary}\r\n"
            f'Content-Disposition: form-data; name="file"; filename="{name}"\r\n'
            "Content-Type: application/octet-stream\r\n\r\n"
        )
        form = head.encode() + content + f"\r\n--{boundary}--\r\n".encode()
        return self.call("POST", PACKAGES, form, f"multipart/form-data; boundary={boundary}")

    def upload_fixture(self, name: str) -> Json:
        return self.upload("parts-1.0.0.tck", (FIXTURES / name).read_bytes()).body

    def job(self, job_id: str) -> Json:
        return self.get(f"{JOBS}/{job_id}").body

    def stream(self, job_id: str, last_id: int | None = None) -> contextlib.closing[Stream]:
        headers = {} if last_id is None else {"Last-Event-ID": str(last_id)}
        return contextlib.closing(Stream(self.send("GET", f"{JOBS}/{job_id}/stream", headers=headers)))

    def start_test(self, name: str, steps: str) -> str:
        return str(self.post_yaml(f"{JOBS}/run", as_test(name, steps)).body["job_id"])

    def settled(self, job_id: str, patience_s: float = PATIENCE_S) -> Json:
        """The job once it has finished, or as it stands when patience runs out."""
        eventually(lambda: self.job(job_id)["status"] in FINISHED, patience_s)
        return self.job(job_id)

    def run_package(self, request: JsonObject) -> tuple[Reply, JsonObject]:
        """The reply and the finished job. The reference runs the job under another id than the one it returns."""
        before = {job["job_id"] for job in self.get(JOBS).body}
        reply = self.post("/testlab/run/package", request)
        finished = eventually(
            lambda: [job for job in self.get(JOBS).body if job["job_id"] not in before and job["status"] in FINISHED]
        )
        if not finished:
            raise TimeoutError(f"no job finished after {reply}")
        return reply, finished[0]


def eventually(observe: Callable[[], Observed], patience_s: float = PATIENCE_S) -> Observed:
    deadline = time.monotonic() + patience_s
    while not (value := observe()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return value


def pick(document: JsonObject, *keys: str) -> list[Json]:
    return [document.get(key) for key in keys]


def verdicts(job: JsonObject) -> list[tuple[str, str]]:
    return [(test["test_id"], test["status"]) for test in job["result"]["tests"]]


def as_test(name: str, steps: str) -> str:
    header = f'kind: test\nsyntax: v1-alpha\nnamespace: walk\nid: {name}\nmetadata: {{name: {name}, version: "1.0"}}\n'
    return header + steps
