"""CODE and GUARD: notes that the code or the calendar has left behind, and broken guards."""

import re
import shlex
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.doctor.findings import Finding, Unchecked, in_file, in_note
from pensieve_docs.guards import declared
from pensieve_docs.guards.breaches import Breach
from pensieve_docs.schema import SCHEMA
from pensieve_docs.staleness import Reason, Scan
from pensieve_docs.statements import checks
from pensieve_docs.text.budget import counted


def check(corpus: Corpus) -> Iterator[Finding | Unchecked]:
    judged = Scan(corpus).freshness()
    found = []
    for key, reasons in judged.reasons.items():
        found += [_finding(corpus.notes[key], reason) for reason in reasons]
    yield from found
    yield from _in_instructions(corpus, found)
    if judged.unchecked:
        yield Unchecked(judged.unchecked)


def _in_instructions(corpus: Corpus, stale: Sequence[Finding]) -> Iterator[Finding]:
    """Yield CODE-004 and STR-704, less what CODE-001 has among `stale`, with its commit."""
    if all(corpus.config.rules.get(code) == "off" for code in ("CODE-004", "STR-704")):
        return
    for fault in checks.faults(corpus):
        if any(_is_same(fault, each) for each in stale if each.path == fault.path):
            continue
        note, line = corpus.note_at(fault.path), fault.lines[0]
        finding = in_file(fault.code, fault.path, fault.message, line=line, subject=fault.subject)
        lines = fault.lines if fault.code == "CODE-004" else ()
        yield replace(finding, key=note.key if note else fault.path, lines=lines)


def _is_same(fault: checks.Fault, stale: Finding) -> bool:
    """Tell whether both are about one thing on one line, which each may spell at its own length."""
    if (fault.code, stale.code) != ("CODE-004", "CODE-001"):
        return False
    if set(fault.lines).isdisjoint(stale.lines):
        return False
    last_part = re.split(r"[/ ]", stale.subject.strip("/*"))[-1]
    return last_part in fault.message or fault.subject in stale.message


def _finding(note: Note, reason: Reason) -> Finding:
    fix = ""
    if reason.code == "CODE-001":
        repair = "Correct the line"
        if reason.kind == "path" and reason.renamed_to:
            options = "--fix --included" if note.included else "--fix"
            repair = f"Follow the move with `pensieve doctor {options}`, correct the line"
        fix = (
            f"{repair} or, if it is right as it stands, "
            f"run `pensieve refine keep {shlex.quote(note.key)}`."
        )
    finding = in_note(
        reason.code, note, reason.line, reason.message, subject=reason.subject, fix=fix
    )
    return replace(finding, commit=reason.commit, renamed_to=reason.renamed_to, lines=reason.lines)


def check_guards(corpus: Corpus) -> Iterator[Finding | Unchecked]:
    binding = declared.binding(corpus)
    if not (binding.guards or binding.problems or corpus.config.guards or binding.requirements):
        return
    from pensieve_docs.guards import work_tree

    checked = work_tree.check(corpus, binding)
    yield from map(breach_finding, checked.breaches)
    yield from map(problem_finding, checked.problems)
    if checked.unfetched:
        yield Unchecked(
            f"Guards did not check {counted(checked.unfetched, 'file')} that this sparse "
            "checkout of a partial clone lacks. "
            "Run `git sparse-checkout disable` to check them.",
            family="GUARD-",
        )


def breach_finding(breach: Breach) -> Finding:
    return Finding(
        "GUARD-001",
        SCHEMA.rules["GUARD-001"].severity,
        breach.path,
        breach.line,
        breach.message,
        breach.fix,
        breach.key,
        breach.subject,
    )


def problem_finding(problem: declared.Problem) -> Finding:
    return Finding(
        "GUARD-002",
        SCHEMA.rules["GUARD-002"].severity,
        problem.path,
        problem.line,
        problem.message,
        problem.fix,
        problem.key,
        subject=problem.message,
    )
