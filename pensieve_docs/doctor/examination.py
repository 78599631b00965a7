"""Running the rules, then applying the team's severities and baseline."""

import logging
import posixpath
from collections.abc import Callable, Iterable, Iterator

from msgspec.structs import replace

from pensieve_docs.corpus import Corpus
from pensieve_docs.doctor import baseline
from pensieve_docs.doctor.findings import Finding, Identity, Unchecked
from pensieve_docs.doctor.report import Report
from pensieve_docs.doctor.rules import code, links, notes, structure, wal
from pensieve_docs.doctor.rules.code import check_guards
from pensieve_docs.schema import SCHEMA, Severity
from pensieve_docs.staleness import Freshness, Reason, Scan

_log = logging.getLogger(__name__)

_Check = Callable[[Corpus], Iterable[Finding | Unchecked]]


_CHECKS_OF_FILES = (
    structure.check,
    structure.check_routes,
    notes.check,
    links.check_unique_keys,
    links.check,
    notes.check_due_dates,
)

# A file in `sources` that changed (CODE-002) says too little about a note to mark it.
MARKING_CODES = ("CODE-001", "CODE-003")


def examine(corpus: Corpus, *, history: bool = True, log: bool = True) -> Report:
    """Judge a corpus. Writes nothing but the cache.

    `history` runs the rules that read git and the code, and `log` those that read this machine's
    write-ahead log. Neither applies to a planned change or to another revision.
    """
    checks: list[_Check] = [*_CHECKS_OF_FILES]
    if history:
        checks.append(code.check)
    if history and not _are_off(corpus, "GUARD-001", "GUARD-002"):
        checks.append(check_guards)
    if log:
        checks.append(wal.check)
    found, unchecked = _run(corpus, checks)

    accepted = baseline.accepted(corpus)
    findings = _mark_baselined(_most_specific(list(_as_configured(found, corpus))), accepted)
    findings.sort(key=lambda f: (f.severity.rank, f.path, f.line, f.code, f.subject))

    fixed = baseline.fixed_entries(accepted, found)
    for each in unchecked:
        fixed = _without_family(fixed, each.family)
    if not history:
        fixed = _without_family(_without_family(fixed, "CODE-"), "STR-704")
    if check_guards not in checks or any(finding.code == "GUARD-002" for finding in found):
        fixed = _without_family(fixed, "GUARD-")
    return Report(corpus, findings, sorted(fixed), [each.reason for each in unchecked])


def findings_in_files(corpus: Corpus) -> Iterator[Finding]:
    """Return the findings that the files alone give, unsorted, and without the baseline."""
    found, _ = _run(corpus, _CHECKS_OF_FILES)
    return _as_configured(found, corpus)


def still_open(corpus: Corpus, findings: Iterable[Finding]) -> list[Finding]:
    """Return those of `findings` that count under the settings and the baseline."""
    marked = _mark_baselined(_as_configured(findings, corpus), baseline.accepted(corpus))
    return [finding for finding in marked if not finding.baselined]


def _run(corpus: Corpus, checks: Iterable[_Check]) -> tuple[list[Finding], list[Unchecked]]:
    """Return the findings, and the reasons why something could not be checked."""
    found: list[Finding] = []
    unchecked: list[Unchecked] = []
    included = {note.path for note in corpus.files if note.included}
    for check in checks:
        _log.debug("Running %s", check.__module__)
        for result in check(corpus):
            if isinstance(result, Unchecked):
                unchecked.append(result)
            elif result.path not in included or SCHEMA.rules[result.code].in_included:
                found.append(result)
    return found, unchecked


def _are_off(corpus: Corpus, *codes: str) -> bool:
    return all(corpus.config.rules.get(code) == "off" for code in codes)


def _as_configured(findings: Iterable[Finding], corpus: Corpus) -> Iterator[Finding]:
    levels = corpus.config.rules
    for finding in findings:
        level = levels.get(finding.code)
        if level is None:
            yield finding
        elif level != "off":
            yield replace(finding, severity=Severity(level.upper().replace("-", "_")))


def _mark_baselined(findings: Iterable[Finding], accepted: set[Identity]) -> list[Finding]:
    marked = []
    for finding in findings:
        is_accepted = bool(accepted) and baseline.accepts(accepted, finding)
        marked.append(replace(finding, baselined=True) if is_accepted else finding)
    return marked


def _most_specific(findings: list[Finding]) -> Iterator[Finding]:
    """Drop GRAPH-006 for a link to deleted code: CODE-001 also knows where the code went."""
    gone = {(finding.path, finding.subject) for finding in findings if finding.code == "CODE-001"}
    for finding in findings:
        if finding.code != "GRAPH-006" or (finding.path, _linked_file(finding)) not in gone:
            yield finding


def _linked_file(finding: Finding) -> str:
    linked = posixpath.join(posixpath.dirname(finding.path), finding.subject)
    return posixpath.normpath(linked).lstrip("/")


def _without_family(entries: set[Identity], family: str) -> set[Identity]:
    """Drop a family's entries: a rule that did not run has not shown that they are fixed."""
    return {entry for entry in entries if not entry.code.startswith(family)}


def stale_notes(corpus: Corpus, keys: Iterable[str] | None = None) -> Freshness:
    """Return the notes, or those of `keys`, that are no longer true or are due for review."""
    judged = Scan(corpus, keys).freshness(MARKING_CODES)
    if not judged.reasons:
        return judged
    accepted = baseline.accepted(corpus)
    reasons: dict[str, list[Reason]] = {}
    for key, own in judged.reasons.items():
        for reason in own:
            if Identity(reason.code, key, reason.subject) not in accepted:
                reasons.setdefault(key, []).append(reason)
    return Freshness(corpus, reasons, judged.unchecked)
