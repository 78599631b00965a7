"""Running the rules, then applying the team's severities and baseline."""

import posixpath
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from pensieve_docs.corpus import Corpus
from pensieve_docs.doctor import baseline
from pensieve_docs.doctor.findings import Finding, Unchecked
from pensieve_docs.doctor.report import Report
from pensieve_docs.doctor.rules import code, instructions, keys, links, notes, queue, structure, wal
from pensieve_docs.schema import Severity

_OF_FILES = (
    structure.check,
    instructions.check,
    notes.check,
    keys.check,
    links.check,
    queue.check,
)


def examine(corpus: Corpus, *, history: bool = True, log: bool = True) -> Report:
    """Judge a corpus. Writes nothing but the cache.

    `history` runs the rules that read git, and `log` those that read this machine's write-ahead
    log. Neither applies to a planned change or to another revision.
    """
    families = [*_OF_FILES, *([code.check] if history else []), *([wal.check] if log else [])]
    results = [result for family in families for result in family(corpus)]
    found = [result for result in results if isinstance(result, Finding)]
    accepted = baseline.accepted(corpus)
    findings = [
        replace(finding, baselined=True) if finding.identity in accepted else finding
        for finding in _most_specific(list(_as_configured(found, corpus.config.rules)))
    ]
    findings.sort(key=lambda f: (f.severity.rank, f.path, f.line, f.code, f.subject))

    unchecked = [result.reason for result in results if isinstance(result, Unchecked)]
    fixed = accepted - {finding.identity for finding in found}
    if unchecked or not history:
        fixed = {entry for entry in fixed if not entry.code.startswith("CODE-")}
    return Report(corpus, findings, sorted(fixed), unchecked)


def findings_in_files(corpus: Corpus) -> Iterator[Finding]:
    """What the files alone give, unsorted, and without a look at the baseline."""
    found = (result for family in _OF_FILES for result in family(corpus))
    return _as_configured(found, corpus.config.rules)


def _most_specific(findings: list[Finding]) -> Iterator[Finding]:
    """A link to deleted code is also a link to no file. CODE-001 knows where the code went."""
    gone = {(f.path, f.subject) for f in findings if f.code == "CODE-001"}
    for finding in findings:
        if finding.code != "GRAPH-006" or (finding.path, _linked_file(finding)) not in gone:
            yield finding


def _linked_file(finding: Finding) -> str:
    linked = posixpath.join(posixpath.dirname(finding.path), finding.subject)
    return posixpath.normpath(linked).lstrip("/")


def _as_configured(findings: Iterable[Finding], levels: dict[str, str]) -> Iterator[Finding]:
    for finding in findings:
        level = levels.get(finding.code)
        if level is None:
            yield finding
        elif level != "off":
            yield replace(finding, severity=Severity(level.upper().replace("-", "_")))
