"""The names by which GitHub and GitLab recognise a finding from one run to the next."""

import hashlib
from collections import Counter
from collections.abc import Iterator

from pensieve_docs.doctor.findings import Finding, Identity
from pensieve_docs.doctor.report import Report


def fingerprinted(report: Report) -> Iterator[tuple[Finding, str]]:
    """Each open finding with a hash that is its own, and that survives edits around it."""
    seen = Counter[Identity]()
    for finding in report.open:
        seen[finding.identity] += 1
        name = ascii((*finding.identity, seen[finding.identity]))
        yield finding, hashlib.sha256(name.encode()).hexdigest()[:32]
