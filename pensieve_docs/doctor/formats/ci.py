"""What the CI formats share: paths from the repository's top, and stable fingerprints."""

import hashlib
from collections import Counter
from collections.abc import Iterator

from pensieve_docs import git
from pensieve_docs.corpus import Project
from pensieve_docs.doctor.findings import Finding, Identity
from pensieve_docs.doctor.report import Report


def repository_prefix(project: Project) -> str:
    """What turns our paths into the repository's, when the project is one of its sub-folders."""
    return git.ask(project.root, "rev-parse", "--show-prefix") or ""


def fingerprinted(report: Report) -> Iterator[tuple[Finding, str]]:
    """Each open finding with a hash that is its own, and that survives edits around it."""
    seen = Counter[Identity]()
    for finding in report.open:
        seen[finding.identity] += 1
        name = ascii((*finding.identity, seen[finding.identity]))
        yield finding, hashlib.sha256(name.encode()).hexdigest()[:32]
