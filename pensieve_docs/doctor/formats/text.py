"""The report for a terminal, with `path:line` where editors look for it."""

from collections.abc import Iterable, Iterator

from click import style

from pensieve_docs.doctor.findings import Finding
from pensieve_docs.doctor.report import Report
from pensieve_docs.schema import Severity
from pensieve_docs.text.escape import terminal_text

_COLOURS = {
    Severity.MUST_FIX: "red",
    Severity.SHOULD_FIX: "yellow",
    Severity.INFO: "blue",
    "FAIL": "red",
    "PASS_WITH_WARNINGS": "yellow",
    "PASS": "green",
}


def render(report: Report) -> str:
    # The worst comes last, so that it is what stays on the screen.
    findings = sorted(report.open, key=lambda finding: -finding.severity.rank)
    parts = [describe(findings), terminal_text("\n".join(remarks(report))), verdict(report)]
    return "\n\n".join(filter(None, parts))


def remarks(report: Report) -> Iterator[str]:
    for entry in report.fixed_in_baseline:
        yield f"Fixed, but still in the baseline: {' '.join(filter(None, entry))}"
    if report.fixed_in_baseline:
        yield "Run `pensieve doctor --write-baseline` to drop what is fixed."
    yield from report.unchecked


def describe(findings: Iterable[Finding]) -> str:
    return "\n".join(
        f"{style(terminal_text(f'{finding.path}:{finding.line}'), bold=True)}: "
        f"{style(f'{finding.severity} {finding.code}', fg=_COLOURS[finding.severity])} "
        f"{terminal_text(finding.message)}\n"
        f"    {style(terminal_text(finding.fix), dim=True)}"
        for finding in findings
    )


def verdict(report: Report) -> str:
    counts = [f"{report.counts[each]} {each.lower().replace('_', ' ')}" for each in Severity]
    if baselined := len(report.findings) - len(report.open):
        counts.append(f"{baselined} in the baseline")
    graph = report.graph
    step = "" if report.next_step == "none" else f" Next step: pensieve {report.next_step}"
    return (
        f"{style(report.status, fg=_COLOURS[report.status], bold=True)}: {', '.join(counts)}. "
        f"{graph.notes} notes, {graph.links} links, {graph.unresolved} unresolved.\n"
        f"State: {report.state}.{step}"
    )
