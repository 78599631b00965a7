"""What the doctor can write: mechanical fixes, and a baseline of what is left."""

from dataclasses import replace
from typing import Any

from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.doctor import baseline, examine
from pensieve_docs.schema import Severity
from pensieve_docs.tools import fix as fixer
from pensieve_docs.tools import state_file
from pensieve_docs.tools.apply import apply
from pensieve_docs.tools.plan import Outcome, Plan
from pensieve_docs.tools.replies import PlainReply, first_lines


def run(project: Project, *, fix: bool, write_baseline: bool, dry_run: bool) -> Outcome[PlainReply]:
    name = "doctor"
    if fix:
        name += " --fix"
    if write_baseline:
        name += " --write-baseline"

    def plan(corpus: Corpus) -> Plan[list[str]]:
        fixes = fixer.plan(corpus) if fix else Plan[list[str]]([])
        return _with_baseline(corpus, fixes) if write_baseline else fixes

    outcome: Outcome[Any] = apply(project, name, plan, dry_run=dry_run)
    done = outcome.result
    summary = "\n".join(first_lines(done)) or "Nothing needs a mechanical fix."
    return replace(outcome, result=PlainReply({"done": done}, summary))


def _with_baseline(corpus: Corpus, fixes: Plan[list[str]]) -> Plan[list[str]]:
    path = corpus.path(baseline.FILE_NAME)
    # Judged without the old baseline, which may be the very thing that is broken.
    fixed = corpus.with_changes({**fixes.files, path: None})
    # Any write regenerates state.md, so its findings need no accepting.
    fixed = fixed.with_changes(state_file.refreshed(fixed, ""))
    chosen = []
    for finding in examine(fixed, log=False).findings:
        if finding.severity != Severity.INFO and finding.code not in baseline.NEVER_ACCEPTED:
            chosen.append(finding)
    return replace(
        fixes,
        result=[*fixes.result, f"{path} accepts {len(chosen)} finding(s)."],
        files={**fixes.files, path: baseline.accepting(fixed, chosen)},
    )
