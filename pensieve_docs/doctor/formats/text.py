"""The report for a terminal, with `path:line` where editors look for it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from click import style

from pensieve_docs.doctor.findings import Finding
from pensieve_docs.doctor.report import Report
from pensieve_docs.schema import SCHEMA, Severity
from pensieve_docs.text.budget import and_more
from pensieve_docs.text.escape import terminal_line

_COLOURS = {
    Severity.MUST_FIX: "red",
    Severity.SHOULD_FIX: "yellow",
    Severity.INFO: "blue",
    "FAIL": "red",
    "PASS_WITH_WARNINGS": "yellow",
    "PASS": "green",
}

# Past these, more findings of one code teach the reader nothing new, and bury the other codes.
_MOST_OF_ONE_CODE = {Severity.MUST_FIX: 10, Severity.SHOULD_FIX: 6, Severity.INFO: 0}
_MOST_FINDINGS = 30  # About 2,000 tokens, an agent's usual budget.
_MOST_FIXED = 10


def render(report: Report, *, fold: bool = True) -> str:
    shown, folded = _split(report.open) if fold else (report.open, [])
    # The worst comes last, so that it is what stays on the screen.
    shown = sorted(shown, key=lambda finding: -finding.severity.rank)
    notes = map(terminal_line, remarks(report, fold=fold))
    parts = [_counts(folded), describe(shown), "\n".join(notes), verdict(report)]
    return "\n\n".join(filter(None, parts))


def remarks(report: Report, *, fold: bool = True) -> Iterator[str]:
    """Yield what else the reader should know: fixed baseline entries, and unchecked rules."""
    fixed = report.fixed_in_baseline
    shown = fixed[:_MOST_FIXED] if fold else fixed
    for entry in shown:
        yield f"Fixed, but still in the baseline: {' '.join(filter(None, entry))}"
    yield from and_more(len(fixed) - len(shown))
    if fixed:
        yield "Run `pensieve doctor --write-baseline` to drop what is fixed."
    yield from report.unchecked


def describe(findings: Iterable[Finding]) -> str:
    """Format each finding as its place and message, with the fix below."""
    lines = []
    for finding in findings:
        place = style(terminal_line(f"{finding.path}:{finding.line}"), bold=True)
        label = _label(finding.severity, finding.code)
        lines.append(f"{place}: {label} {terminal_line(finding.message)}")
        lines.append(f"    {style(terminal_line(finding.fix), dim=True)}")
    return "\n".join(lines)


def verdict(report: Report) -> str:
    """Format the status, the counts and the next step."""
    counts = [f"{report.counts[each]} {each.lower().replace('_', ' ')}" for each in Severity]
    if baselined := len(report.findings) - len(report.open):
        counts.append(f"{baselined} in the baseline")
    status = style(report.status, fg=_COLOURS[report.status], bold=True)
    graph = report.graph
    state = f"State: {report.state}."
    if report.next_action:
        state += f" Next step: {terminal_line(report.next_action)}"
    return (
        f"{status}: {', '.join(counts)}. "
        f"{graph.notes} notes, {graph.links} links, {graph.unresolved} unresolved.\n{state}"
    )


def _split(findings: Sequence[Finding]) -> tuple[list[Finding], list[Finding]]:
    """Split `findings`, which has the worst first, into those to show and those to count."""
    shown: list[Finding] = []
    folded: list[Finding] = []
    seen = Counter[tuple[Severity, str]]()
    for finding in findings:
        group = finding.severity, finding.code
        seen[group] += 1
        fits = seen[group] <= _MOST_OF_ONE_CODE[finding.severity] and len(shown) < _MOST_FINDINGS
        if fits:
            shown.append(finding)
        else:
            folded.append(finding)
    return shown, folded


def _counts(folded: Sequence[Finding]) -> str:
    if not folded:
        return ""
    counts = Counter((finding.severity, finding.code) for finding in reversed(folded))
    lines = ["Not listed here (`pensieve doctor --verbose` lists every finding):"]
    for (severity, code), count in counts.items():
        lines.append(f"{count:>5} {_label(severity, code)} {SCHEMA.rules[code].finds}")
    return "\n".join(lines)


def _label(severity: Severity, code: str) -> str:
    return style(f"{severity} {code}", fg=_COLOURS[severity])
