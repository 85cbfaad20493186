"""Plays one case, and reduces what happened to the form of `expected.json`."""

import json
import os
import re
import shlex
import subprocess
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

import evidence
from case_file import EXPECTED, SETTINGS, lay_out, read_sections
from harness import FIXTURES, Json, JsonObject, clean_environment, free_port
from stand_in.messages import Request
from sut import Sut

# Each case gets an empty home folder, but keeps the real cache of compiled components.
CACHE = os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache"))
DEFAULT_RUN = "run index.yaml --yes --var base={sut}"
DEFAULT_TIMEOUT_S = 90
VERDICT_EVENT = re.compile(r"tck\.test(\.step)?\.(passed|failed|skipped)$")
VOLATILE = [
    (re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}"), "<uuid>"),
    (re.compile(r"\b[0-9a-f]{32}\b"), "<run>"),
]
TIMINGS = {"duration_ms", "elapsed_ms"}


@dataclass
class Observation:
    settings: JsonObject
    behaviour: JsonObject
    console: str
    trace_and_transcript: str
    evidence_faults: list[str]


def observe(case: Path, binary: Path, with_evidence: bool = False) -> Observation:
    with tempfile.TemporaryDirectory() as scratch, Sut() as sut:
        folder, mock_port = Path(scratch), free_port()
        places = {"{sut}": sut.url, "{mock}": f"http://localhost:{mock_port}", "{fixtures}": str(FIXTURES)}
        sections = {name: fill_in(text, places) for name, text in read_sections(case).items()}
        settings: JsonObject = {"run": [fill_in(DEFAULT_RUN, places)]}
        settings |= tomllib.loads(sections.get(SETTINGS, ""))
        lay_out(sections, settings, folder)
        sut.start(settings)
        env = clean_environment() | {"HOME": str(folder / "home"), "XDG_CACHE_HOME": CACHE}
        env |= {"TESTLAB_SERVER_PORT": str(mock_port), "COLUMNS": "200"} | settings.get("env", {})
        kit = "".join(text for name, text in sections.items() if name not in (SETTINGS, EXPECTED))
        secrets = [text for text in settings.get("never", []) if text not in kit]
        runs: list[subprocess.CompletedProcess[bytes]] = []
        faults: list[str] = []
        try:
            for command in map(evidence.asking_for_evidence, settings["run"]) if with_evidence else settings["run"]:
                runs.append(run_command(binary, command, folder, env, settings.get("timeout_s", DEFAULT_TIMEOUT_S)))
                faults += evidence.faults(binary, folder, env, sut, command, secrets)
        finally:
            sut.shutdown()
        traces = sorted(folder.glob("data/**/*.jsonl"), key=os.path.getmtime)
        trace = "".join(file.read_text(encoding="utf-8") for file in traces)
        transcript = "".join(file.read_text("utf-8", "replace") for file in folder.glob("logs/**/*.log"))

    behaviour = summarise(settings, runs, trace, sut.requests)
    places["{mock_host}"] = f"localhost:{mock_port}"
    ignored = TIMINGS | set(settings.get("ignore", []))
    console = "".join((run.stderr + run.stdout).decode(errors="replace") for run in runs)
    return Observation(settings, normalise(behaviour, places, ignored), console, trace + transcript, faults)


def fill_in(text: str, places: dict[str, str]) -> str:
    for mark, place in places.items():
        text = text.replace(mark, place)
    return text


def run_command(
    binary: Path, command: str, folder: Path, env: dict[str, str], timeout_s: float
) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(
        [binary, *shlex.split(command)],
        cwd=folder,
        env=env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
        timeout=timeout_s,
    )


def summarise(
    settings: JsonObject, runs: list[subprocess.CompletedProcess[bytes]], trace: str, requests: list[Request]
) -> JsonObject:
    events = [json.loads(line) for line in trace.split("\n") if line]
    behaviour: JsonObject = {
        "exits": [run.returncode for run in runs],
        "outcomes": [outcome(event) for event in events if VERDICT_EVENT.match(event["type"])],
        "wire": without_repeats(requests) if settings.get("polls") else requests,
    }
    if settings.get("events"):
        behaviour["events"] = [id_without_hash(event) for event in events]
    if settings.get("stdout_json"):
        behaviour["stdout"] = json.loads(runs[-1].stdout)
    return behaviour


def id_without_hash(event: JsonObject) -> str:
    return str(event["id"].rsplit("/", 1)[0])


def outcome(event: JsonObject) -> JsonObject:
    """The part of a verdict event that a user's tooling relies on. Message wording is free."""
    data = event["data"]
    kept: JsonObject = {"at": id_without_hash(event).split("/", 1)[1]}
    if data.get("validations"):
        kept["checks"] = [check["outputs"]["passed"] for check in data["validations"]]
    if data.get("errors"):
        kept["errors"] = [
            {key: error[key] for key in ("code", "origin", "context") if key in error} for error in data["errors"]
        ]
    return kept | {key: data[key] for key in ("outputs", "cac") if data.get(key) is not None}


def without_repeats(requests: list[Request]) -> list[Request]:
    """How often a player polls depends on timing, so a run of identical requests counts as one."""
    return [request for index, request in enumerate(requests) if index == 0 or request != requests[index - 1]]


def normalise(value: Json, places: dict[str, str], ignored: set[str]) -> Json:
    """Masks what changes from run to run, and drops the ignored keys."""
    if isinstance(value, dict):
        return {key: normalise(item, places, ignored) for key, item in value.items() if key not in ignored}
    if isinstance(value, list):
        return [normalise(item, places, ignored) for item in value]
    if isinstance(value, str):
        for mark, place in places.items():
            value = value.replace(place, mark)
        for pattern, mark in VOLATILE:
            value = pattern.sub(mark, value)
    return value
