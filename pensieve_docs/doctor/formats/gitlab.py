"""GitLab's Code Quality report."""

import json

from pensieve_docs import git
from pensieve_docs.doctor.formats.sarif import with_fingerprints
from pensieve_docs.doctor.report import Report
from pensieve_docs.schema import Severity

_LEVELS = {Severity.MUST_FIX: "critical", Severity.SHOULD_FIX: "minor", Severity.INFO: "info"}


def render(report: Report) -> str:
    prefix = git.prefix(report.corpus.project.root)
    issues = [
        {
            "description": f"{finding.message} {finding.fix}",
            "check_name": finding.code,
            "fingerprint": fingerprint,
            "severity": _LEVELS[finding.severity],
            "location": {"path": prefix + finding.path, "lines": {"begin": finding.line}},
        }
        for finding, fingerprint in with_fingerprints(report)
    ]
    return json.dumps(issues, ensure_ascii=False, indent=2)
