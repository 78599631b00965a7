"""The doctor's findings, as far as readers may see them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from pensieve_docs.corpus import Note
from pensieve_docs.doctor import Finding
from pensieve_docs.doctor.examination import MARKING_CODES, stale_notes
from pensieve_docs.schema import SCHEMA, Severity
from pensieve_docs.site.publication import Publication
from pensieve_docs.site.site_contents import Page, Site
from pensieve_docs.staleness import Reason

PATH = "health"

_SHOWN_OF_A_RULE = 30  # Enough to see the pattern. The doctor has the whole list.


class _Group(NamedTuple):
    """The findings of one rule and severity."""

    code: str
    severity: Severity
    baselined: bool
    total: int
    findings: list[tuple[Finding, Note | None]]


def publishable(publication: Publication, findings: Iterable[Finding]) -> list[Finding]:
    """Drop the findings of withheld notes. One that names such a note gets general words."""
    hidden_paths, hidden_keys = set(), set()
    for note in publication.corpus.files:
        if not publication.shows(note):
            hidden_paths.add(note.path)
        if note.key not in publication.notes:
            hidden_keys.add(note.key)
    if not hidden_paths:
        return list(findings)
    # The path of a file whose key is published gives nothing away.
    names = [note.path for note in publication.corpus.files if note.key in hidden_keys]
    any_name = "|".join(map(re.escape, [*hidden_keys, *names])) or "(?!)"
    names_one = re.compile(rf"(?:{any_name})(?![\w-])")

    shown = []
    for finding in findings:
        if finding.code == "GRAPH-007" and finding.path in hidden_paths:
            finding = _on_the_published_twin(publication, finding)
        # A breach of a guard is in the code, but quotes the guard's note.
        if finding.path in hidden_paths or finding.key in hidden_keys:
            continue
        if names_one.search(f"{finding.message} {finding.fix} {finding.subject}"):
            rule = SCHEMA.rules[finding.code]
            finding = replace(finding, message=rule.finds, fix=rule.fix, subject="")
        shown.append(finding)
    return shown


def stale_reasons(publication: Publication, findings: Iterable[Finding]) -> dict[str, list[Reason]]:
    """Return why each published note is stale, by key. The findings tell which to ask about."""
    corpus = publication.corpus
    keys = {finding.key for finding in findings if _marks_stale(finding)}
    if not keys:
        return {}
    by_key: dict[str, list[Reason]] = {}
    for key, reasons in sorted(stale_notes(corpus, keys).reasons.items()):
        for reason in reasons:
            moved_to = corpus.note_at(reason.renamed_to or "")
            if moved_to and not publication.shows(moved_to):
                reason = reason.without_successor()
            by_key.setdefault(key, []).append(reason)
    return by_key


def untrue_lines(
    findings: Iterable[Finding], stale: Mapping[str, Sequence[Reason]]
) -> dict[str, list[Reason]]:
    """Return, by key, all that the doctor calls untrue, in instruction files too."""
    by_key = {key: [each for each in own if each.lines] for key, own in stale.items()}
    for each in findings:
        if each.code == "CODE-004" and not each.baselined:
            reason = Reason(each.code, each.line, each.message, each.subject, lines=each.lines)
            by_key.setdefault(each.key, []).append(reason)
    return by_key


def add_health_page(
    site: Site, findings: Sequence[Finding], stale: Mapping[str, Sequence[Reason]]
) -> None:
    """Add the Health page, with the publishable `findings` and every stale note."""
    publication, report = site.publication, site.examine()
    html = site.render(
        "health/page.html",
        PATH,
        report=report,
        rules=SCHEMA.rules,
        stale=[(publication.notes[key], reasons) for key, reasons in stale.items()],
        groups=_groups(publication, (each for each in findings if not _marks_stale(each))),
        withheld=len(report.findings) - len(findings),
    )
    site.add_page(Page(PATH, publication.strings["health"], html, nav=50, wide=True))


def show_on_notes(site: Site, findings: Sequence[Finding]) -> None:
    """Put each finding above the text of its note."""
    if not findings:
        return
    by_path: dict[str, list[Finding]] = {}
    for finding in publishable(site.publication, findings):
        by_path.setdefault(finding.path, []).append(finding)

    def banner(note: Note) -> str:
        if note.path not in by_path:
            return ""
        return site.render("health/banner.html", note.key, findings=by_path[note.path])

    site.fill("banner", banner)


def _on_the_published_twin(publication: Publication, finding: Finding) -> Finding:
    """Move a finding about two files with one key to the published one, if there is one."""
    twin = publication.notes.get(finding.key)
    if not twin:
        return finding
    message = f"A file that is not published has the same key, `{twin.key}`."
    return replace(
        finding, path=twin.path, line=1, message=message, fix=SCHEMA.rules[finding.code].fix
    )


def _marks_stale(finding: Finding) -> bool:
    return finding.code in MARKING_CODES and not finding.baselined


def _groups(publication: Publication, findings: Iterable[Finding]) -> list[_Group]:
    """Group findings by rule, the most severe first and those in the baseline last."""
    by_kind: dict[tuple[bool, int, str], list[Finding]] = {}
    for finding in findings:
        kind = finding.baselined, finding.severity.rank, finding.code
        by_kind.setdefault(kind, []).append(finding)
    groups = []
    for kind in sorted(by_kind):
        same = by_kind[kind]
        shown = [(each, publication.notes.get(each.key)) for each in same[:_SHOWN_OF_A_RULE]]
        groups.append(_Group(same[0].code, same[0].severity, same[0].baselined, len(same), shown))
    return groups
