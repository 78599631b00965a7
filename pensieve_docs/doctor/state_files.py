"""The three files that a run leaves in `.state/`, under the names that scripts rely on."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from pensieve_docs.doctor.formats import markdown, mermaid
from pensieve_docs.doctor.report import Report


class StateFile(NamedTuple):
    name: str
    render: Callable[[Report], str]

    def write(self, report: Report, destination: Path | None = None) -> None:
        """Write to `destination`, or by default to the state folder."""
        path = destination or report.corpus.project.state_path(self.name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(f"{self.render(report)}\n".encode(errors="backslashreplace"))


REPORT = StateFile("pensieve-doctor-report.md", markdown.render)
SUMMARY = StateFile("pensieve-doctor-summary.json", lambda r: json.dumps(r.summary(), indent=2))
GRAPH = StateFile("pensieve-user-data-graph.md", mermaid.render)
