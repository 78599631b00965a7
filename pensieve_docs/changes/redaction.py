"""The part of a comparison that may be published.

A note that is withheld on either side is withheld on both: a pull request can neither reveal the
text that a note used to have, nor publish a note before the change is merged.
"""

from collections.abc import Iterable, Sequence, Set
from dataclasses import replace

from msgspec import structs

from pensieve_docs.changes.comparison import Comparison
from pensieve_docs.corpus import Corpus
from pensieve_docs.corpus.graph import Edge
from pensieve_docs.doctor import Finding
from pensieve_docs.schema import SCHEMA
from pensieve_docs.site.health import publishable
from pensieve_docs.site.publication import Publication


def public(comparison: Comparison) -> Comparison:
    hidden = _hidden_keys(comparison)
    if not hidden:
        return comparison
    before, after = (_withholding(side, hidden) for side in (comparison.before, comparison.after))

    def links(edges: Iterable[Edge]) -> list[Edge]:
        return [edge for edge in edges if hidden.isdisjoint((edge.source, edge.target))]

    changes = [
        replace(change, supersedes=tuple(n for n in change.supersedes if n.key not in hidden))
        for change in comparison.changes
        if change.note.key not in hidden
    ]
    return replace(
        comparison,
        before=before,
        report=replace(comparison.report, corpus=after),
        changes=changes,
        links_gained=links(comparison.links_gained),
        links_lost=links(comparison.links_lost),
        new_findings=discreet(comparison.new_findings, before, after),
        fixed_findings=discreet(comparison.fixed_findings, before, after),
        affected={key: via for key, via in comparison.affected.items() if hidden.isdisjoint(via)},
        citing={key: paths for key, paths in comparison.citing.items() if key not in hidden},
        withheld=len(comparison.changes) - len(changes),
    )


def discreet(findings: Sequence[Finding], *sides: Corpus) -> list[Finding]:
    """A finding in a withheld note keeps only its code, so that a reviewer knows to look."""
    shown = list(findings)
    for corpus in sides:
        shown = publishable(Publication(corpus), shown)
    paths = {finding.path for finding in shown}
    unplaced = [
        Finding(f.code, f.severity, "", 0, rule.finds, rule.fix, "", baselined=f.baselined)
        for f in findings
        if f.path not in paths and (rule := SCHEMA.rules[f.code])
    ]
    return sorted(shown + unplaced, key=lambda finding: finding.severity.rank)


def _hidden_keys(comparison: Comparison) -> set[str]:
    files = (*comparison.before.files, *comparison.after.files)
    hidden = {note.key for note in files if not note.publish}
    moves = [{c.old_key, c.note.key} for c in comparison.changes if c.old_key]
    return hidden.union(*(keys for keys in moves if keys & hidden))


def _withholding(corpus: Corpus, keys: Set[str]) -> Corpus:
    files = tuple(
        structs.replace(note, publish=False) if note.publish and note.key in keys else note
        for note in corpus.files
    )
    return corpus if files == corpus.files else replace(corpus, files=files)
