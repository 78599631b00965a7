"""What the doctor can write: mechanical fixes, and a baseline of what is left."""

from dataclasses import replace

from pensieve_docs.corpus import Corpus
from pensieve_docs.doctor import baseline, examine
from pensieve_docs.schema import Severity
from pensieve_docs.tools import fix as fixer
from pensieve_docs.tools import state_file
from pensieve_docs.tools.plan import Plan


def plan(corpus: Corpus, *, fix: bool = False, write_baseline: bool = False) -> Plan[list[str]]:
    fixes = fixer.plan(corpus) if fix else Plan[list[str]]([])
    if not write_baseline:
        return fixes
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
