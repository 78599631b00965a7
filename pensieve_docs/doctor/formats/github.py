"""GitHub Actions: workflow commands that annotate lines, and the step summary."""

from pensieve_docs import git
from pensieve_docs.doctor.findings import Finding
from pensieve_docs.doctor.formats import markdown, text
from pensieve_docs.doctor.report import Report
from pensieve_docs.schema import Severity
from pensieve_docs.text.escape import terminal_text

_LEVELS = {Severity.MUST_FIX: "error", Severity.SHOULD_FIX: "warning", Severity.INFO: "notice"}
_SUMMARY_BYTES = 1_000_000  # GitHub drops a step's summary past 1 MiB.


def render(report: Report) -> str:
    """Render annotations. GitHub pins ten of each level to their lines; the log shows the rest."""
    prefix = git.prefix(report.corpus.project.root)
    # Those ten should be the lines of code that break a guard, which nothing else points at.
    findings = sorted(report.open, key=lambda finding: not finding.blames_code)
    annotations = [_annotation(finding, prefix) for finding in findings]
    notices = [f"::notice::{_data(remark)}" for remark in text.remarks(report)]
    return "\n".join([*annotations, *notices, text.verdict(report)])


def _annotation(finding: Finding, prefix: str) -> str:
    place = f"file={_property(prefix + finding.path)},line={finding.line}"
    message = f"{finding.path}:{finding.line}: {finding.message}\n{finding.fix}"
    return f"::{_LEVELS[finding.severity]} {place},title={finding.code}::{_data(message)}"


def step_summary(report: Report) -> bytes:
    whole = f"{markdown.render(report)}\n".encode(errors="backslashreplace")
    if len(whole) <= _SUMMARY_BYTES:
        return whole
    last_whole_item = whole.rindex(b"\n- ", 0, _SUMMARY_BYTES)
    return whole[:last_whole_item] + b"\n\nThe log has the rest.\n"


def _data(value: str) -> str:
    return terminal_text(value.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(value: str) -> str:
    return _data(value).replace(":", "%3A").replace(",", "%2C")
