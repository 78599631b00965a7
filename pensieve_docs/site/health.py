"""The doctor's findings, as far as readers may see them."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from pensieve_docs.corpus import Note
from pensieve_docs.doctor import Finding
from pensieve_docs.schema import SCHEMA, Rule, Severity
from pensieve_docs.site.contents import Page, Site
from pensieve_docs.site.publication import Publication

_SHOWN_OF_A_RULE = 30


class _Group(NamedTuple):
    code: str
    severity: Severity
    baselined: bool
    rule: Rule
    total: int
    findings: list[tuple[Finding, Note | None]]


def publishable(publication: Publication, findings: Iterable[Finding]) -> list[Finding]:
    """Without those in withheld notes, and in the rule's general words where one is named."""
    withheld = [note for note in publication.corpus.files if not publication.shows(note)]
    paths = {note.path for note in withheld}
    secret = [note for note in withheld if note.key not in publication.notes]
    keys = "|".join(re.escape(note.key) for note in secret)
    names_one = re.compile(rf"(?:{keys})(?![\w-])" if keys else "(?!)")

    def discreet(finding: Finding) -> Finding:
        if not names_one.search(f"{finding.message} {finding.fix} {finding.subject}"):
            return finding
        rule = SCHEMA.rules[finding.code]
        return replace(finding, message=rule.finds, fix=rule.fix, subject="")

    return [discreet(finding) for finding in findings if finding.path not in paths]


def add_health_page(site: Site) -> None:
    publication, report = site.publication, site.examine()
    findings = publishable(publication, report.findings)
    withheld = len(report.findings) - len(findings)

    def kind(finding: Finding) -> tuple[bool, int, str]:
        return finding.baselined, finding.severity.rank, finding.code

    groups = []
    for _, same in groupby(sorted(findings, key=kind), key=kind):
        first, *_ = group = list(same)
        shown = [(each, publication.notes.get(each.key)) for each in group[:_SHOWN_OF_A_RULE]]
        rule = SCHEMA.rules[first.code]
        groups.append(_Group(first.code, first.severity, first.baselined, rule, len(group), shown))
    html = site.render("health.html", "health", report=report, groups=groups, withheld=withheld)
    site.add_page(Page("health", publication.strings["health"], html, nav=50, wide=True))


def show_on_notes(site: Site, findings: Sequence[Finding]) -> None:
    """Put each finding above the text of its note."""
    by_path: dict[str, list[Finding]] = {}
    for finding in publishable(site.publication, findings):
        by_path.setdefault(finding.path, []).append(finding)

    def banner(note: Note) -> str:
        own = by_path.get(note.path)
        return site.render("findings.html", note.key, findings=own) if own else ""

    site.fill("banner", banner)
