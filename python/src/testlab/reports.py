"""Makes reports of a run."""

import os

from testlab import _binary
from testlab._binary import StrPath
from testlab.models.primitives.exceptions import RecordsError
from testlab.models.runtime.results import TckResult


def write_reports(run: TckResult | StrPath, /, **files: StrPath) -> None:
    """Writes reports of a result, a trace or evidence, as in `write_reports(result, junit="junit.xml")`."""
    source = run.trace if isinstance(run, TckResult) else run
    if source is None:
        raise ValueError("This result has no trace to make a report from")
    if not files:
        raise TypeError("Name a format and its file, such as html='report.html'")
    reports = [f"--report={name}={os.fspath(file)}" for name, file in files.items()]
    done = _binary.call("report", *reports, "--", os.fspath(source))
    if done.returncode != 0:
        raise RecordsError(_binary.complaint(done.stderr))
