"""The report as a document, under the headings that the bash tool's users know."""

from collections import Counter

from pensieve_docs.doctor.findings import Finding
from pensieve_docs.doctor.report import Report
from pensieve_docs.schema import SCHEMA, Severity
from pensieve_docs.text.escape import markdown_code, markdown_message


def render(report: Report) -> str:
    sections = {
        "Executive Summary": _summary(report),
        "Graph Summary": [f"- {name.title()}: {n}" for name, n in report.graph._asdict().items()],
        "Must Fix": _items(report, Severity.MUST_FIX),
        "Should Fix": _items(report, Severity.SHOULD_FIX),
        "Info": _items(report, Severity.INFO),
        "Migration & Structure Check": _structure(report),
        "Action Plan": _action_plan(report),
    }
    if fixed := report.fixed_in_baseline:
        sections["Fixed Since the Baseline"] = [f"- {markdown_code(' '.join(e))}" for e in fixed]
    parts = ["# Pensieve Doctor Report"]
    for title, lines in sections.items():
        parts += [f"## {title}", "\n".join(lines) or "None."]
    return "\n\n".join(parts)


def item(finding: Finding) -> str:
    return (
        f"- **{finding.code}** {markdown_code(f'{finding.path}:{finding.line}')} "
        f"{markdown_message(finding.message)}\n  - Fix: {markdown_message(finding.fix)}"
    )


def _items(report: Report, severity: Severity) -> list[str]:
    return [item(finding) for finding in report.open if finding.severity == severity]


def _summary(report: Report) -> list[str]:
    return [
        f"- Status: **{report.status}**",
        f"- Lifecycle state: {report.state}",
        *(f"- {severity}: {report.counts[severity]}" for severity in Severity),
        f"- Accepted in the baseline: {len(report.findings) - len(report.open)}",
        f"- Next step: {markdown_message(report.next_action or 'none')}",
        *(f"- {markdown_message(reason)}" for reason in report.unchecked),
    ]


def _structure(report: Report) -> list[str]:
    counts = Counter(finding.code for finding in report.open if finding.code.startswith("STR-"))
    return [f"- **{code}** ({n}) {SCHEMA.rules[code].finds}" for code, n in counts.items()]


def _action_plan(report: Report) -> list[str]:
    counts = Counter(finding.code for finding in report.open if finding.severity != Severity.INFO)
    return [
        f"{number}. **{code}** ({count}) {SCHEMA.rules[code].fix}"
        for number, (code, count) in enumerate(counts.items(), 1)
    ]
