"""The verdict that follows from a list of findings."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import msgspec

from pensieve_docs.corpus import Corpus, seeds
from pensieve_docs.doctor.findings import Finding, Identity
from pensieve_docs.doctor.rules import links
from pensieve_docs.doctor.rules.structure import needs_scaffold
from pensieve_docs.schema import SCHEMA, NextStep, Severity

FAIL_ON: dict[str, tuple[Severity, ...]] = {
    "must-fix": (Severity.MUST_FIX,),
    "should-fix": (Severity.MUST_FIX, Severity.SHOULD_FIX),
    "never": (),
}


class GraphCounts(NamedTuple):
    notes: int
    links: int
    resolved: int
    unresolved: int


@dataclass(frozen=True, eq=False)
class Report:
    corpus: Corpus
    findings: Sequence[Finding]  # Worst first.
    fixed_in_baseline: Sequence[Identity] = ()
    unchecked: Sequence[str] = ()

    @cached_property
    def open(self) -> list[Finding]:
        """The findings that count: those that the baseline does not accept."""
        return [finding for finding in self.findings if not finding.baselined]

    @cached_property
    def counts(self) -> Counter[Severity]:
        return Counter(finding.severity for finding in self.open)

    @property
    def status(self) -> str:
        if self.counts[Severity.MUST_FIX]:
            return "FAIL"
        return "PASS_WITH_WARNINGS" if self.counts[Severity.SHOULD_FIX] else "PASS"

    @property
    def state(self) -> str:
        return "DRIFTED" if self.corpus.files and self.status == "FAIL" else self.state_of_notes

    @cached_property
    def state_of_notes(self) -> str:
        """The state for state.md, which must not come and go with edits of the code."""
        corpus = self.corpus
        if not corpus.files:
            return "EMPTY"
        if any(f.severity == Severity.MUST_FIX and not f.blames_code for f in self.open):
            return "DRIFTED"
        if not needs_scaffold(corpus):
            return "ALIGNED"
        for layer in SCHEMA.layers.values():
            if not corpus.tree.has_folder(corpus.path(layer.folder)):
                return "SEEDED"
        for key in SCHEMA.seeds.critical:
            if seeds.state_of(corpus, key) in (seeds.SeedState.ABSENT, seeds.SeedState.OLDER):
                return "SEEDED"
        return "ALIGNED"

    @property
    def next_step(self) -> str:
        return self._next[0].step if self._next else "none"

    @property
    def next_action(self) -> str:
        """The next step as something to do: a command, or the edit that the first finding needs."""
        if not self._next:
            return ""
        row, finding = self._next
        if row.by_hand:
            return f"edit {finding.path}:{finding.line}. {finding.fix}"
        return f"pensieve {row.step}"

    @cached_property
    def _next(self) -> tuple[NextStep, Finding] | None:
        for row in SCHEMA.next_steps:
            for finding in self.open:
                if _calls_for(row, finding):
                    return row, finding
        return None

    @cached_property
    def graph(self) -> GraphCounts:
        total, resolved = links.count(self.corpus)
        return GraphCounts(len(self.corpus.files), total, resolved, total - resolved)

    def failures(self, fail_on: str) -> list[Finding]:
        """Return the findings that reach `fail_on`.

        The calendar fails nothing unless a team asks.
        """
        configured = self.corpus.config.rules
        failures = []
        for finding in self.open:
            is_excused = SCHEMA.rules[finding.code].calendar and finding.code not in configured
            if finding.severity in FAIL_ON[fail_on] and not is_excused:
                failures.append(finding)
        return failures

    def build_failures(self, fail_on: str) -> list[Finding]:
        """Return the `failures` that stop a site's build.

        Where the code is at fault, the notes are sound. STR-801 is about builds other than ours.
        """
        failures = self.failures(fail_on)
        return [each for each in failures if not each.blames_code and each.code != "STR-801"]

    def summary(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "state": self.state,
            "next_step": self.next_step,
            "next_action": self.next_action,
            **{severity.lower(): self.counts[severity] for severity in Severity},
            "baselined": len(self.findings) - len(self.open),
            "graph": self.graph._asdict(),
        }

    def as_json(self) -> dict[str, Any]:
        return self.summary() | {
            "findings": msgspec.to_builtins(self.findings),
            "fixed_in_baseline": [entry._asdict() for entry in self.fixed_in_baseline],
            "unchecked": list(self.unchecked),
        }


def _calls_for(row: NextStep, finding: Finding) -> bool:
    if row.codes:
        return finding.code in row.codes
    if row.fixable and not finding.fixable:
        return False
    return finding.severity == row.severity
