"""SARIF 2.1.0, with the properties that GitHub's code scanning requires."""

import json
import re
from itertools import islice
from typing import Any
from urllib.parse import quote

from pensieve_docs import __version__, git
from pensieve_docs.doctor.findings import Finding
from pensieve_docs.doctor.formats.fingerprints import LineHashes, fingerprinted
from pensieve_docs.doctor.report import Report
from pensieve_docs.schema import SCHEMA, Rule, Severity

_LEVELS = {Severity.MUST_FIX: "error", Severity.SHOULD_FIX: "warning", Severity.INFO: "note"}
_MOST_RESULTS = 25_000  # GitHub rejects a run with more. The worst come first.


def render(report: Report) -> str:
    prefix = git.prefix(report.corpus.project.root)
    driver = {
        "name": "pensieve-docs",
        "semanticVersion": __version__,
        "rules": [_rule(code, rule) for code, rule in SCHEMA.rules.items()],
    }
    line_hashes = LineHashes(report.corpus.tree)
    results = []
    for finding, fingerprint in islice(fingerprinted(report), _MOST_RESULTS):
        fingerprints = {"pensieveFinding/v1": fingerprint}
        if line_hash := line_hashes.of(finding.path, finding.line):
            fingerprints["primaryLocationLineHash"] = line_hash
        results.append(_result(finding, prefix) | {"partialFingerprints": fingerprints})
    log = {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": results}],
    }
    return json.dumps(log, ensure_ascii=False, indent=2)


def _rule(code: str, rule: Rule) -> dict[str, Any]:
    return {
        "id": code,
        "shortDescription": {"text": rule.finds},
        "fullDescription": {"text": f"{rule.finds} {rule.why}"},
        "help": {"text": rule.fix},
        "defaultConfiguration": {"level": _LEVELS[rule.severity]},
    }


def _result(finding: Finding, prefix: str) -> dict[str, Any]:
    line = finding.line
    location = {
        "artifactLocation": {"uri": quote(prefix + finding.path, errors="surrogateescape")},
        "region": {"startLine": line, "startColumn": 1, "endLine": line + 1, "endColumn": 1},
    }
    # In a SARIF message, `[text](url)` is a link.
    message = re.sub(r"[\[\]]", r"\\\g<0>", f"{finding.message} {finding.fix}")
    return {
        "ruleId": finding.code,
        "level": _LEVELS[finding.severity],
        "message": {"text": message},
        "locations": [{"physicalLocation": location}],
    }
