"""GitHub Actions: workflow commands that annotate lines, and the step summary."""

from pensieve_docs.doctor.formats import markdown, text
from pensieve_docs.doctor.report import Report
from pensieve_docs.schema import Severity
from pensieve_docs.system import git
from pensieve_docs.text.escape import terminal_text

_LEVELS = {Severity.MUST_FIX: "error", Severity.SHOULD_FIX: "warning", Severity.INFO: "notice"}
_SUMMARY_BYTES = 1_000_000  # GitHub drops a step's summary past 1 MiB.


def render(report: Report) -> str:
    """GitHub pins the first ten of each level to their lines; the log shows the rest."""
    prefix = git.prefix(report.corpus.project.root)
    annotations = (
        f"::{_LEVELS[finding.severity]} file={_property(prefix + finding.path)},"
        f"line={finding.line},title={finding.code}::"
        + _data(f"{finding.path}:{finding.line}: {finding.message}\n{finding.fix}")
        for finding in report.open
    )
    notes = (f"::notice::{_data(note)}" for note in text.remarks(report))
    return "\n".join([*annotations, *notes, text.verdict(report)])


def step_summary(report: Report) -> bytes:
    whole = f"{markdown.render(report)}\n".encode(errors="backslashreplace")
    if len(whole) <= _SUMMARY_BYTES:
        return whole
    return whole[: whole.rindex(b"\n- ", 0, _SUMMARY_BYTES)] + b"\n\nThe log has the rest.\n"


def _data(value: str) -> str:
    return terminal_text(value.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(value: str) -> str:
    return _data(value).replace(":", "%3A").replace(",", "%2C")
