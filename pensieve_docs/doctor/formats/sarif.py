"""SARIF 2.1.0, with the properties that GitHub's code scanning requires."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any
from urllib.parse import quote

from pensieve_docs import __version__, git
from pensieve_docs.corpus.tree import Tree
from pensieve_docs.doctor.findings import Finding, Identity
from pensieve_docs.doctor.report import Report
from pensieve_docs.errors import UnreadableError
from pensieve_docs.schema import SCHEMA, Rule, Severity

_LEVELS = {Severity.MUST_FIX: "error", Severity.SHOULD_FIX: "warning", Severity.INFO: "note"}
_MOST_RESULTS = 25_000  # GitHub rejects a run with more. The worst come first.

# GitHub defines these. Its upload action computes the hash too, and warns if ours differs.
_WINDOW_UNITS = 100
_MULTIPLIER = 37
_END_OF_FILE = "\uffff"


def render(report: Report) -> str:
    prefix = git.prefix(report.corpus.project.root)
    driver = {
        "name": "pensieve-docs",
        "semanticVersion": __version__,
        "rules": [_rule(code, rule) for code, rule in SCHEMA.rules.items()],
    }
    line_hashes = LineHashes(report.corpus.tree)
    results = []
    for finding, fingerprint in islice(with_fingerprints(report), _MOST_RESULTS):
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


def with_fingerprints(report: Report) -> Iterator[tuple[Finding, str]]:
    """Yield each open finding with a hash that is its own, and that survives edits around it."""
    seen = Counter[Identity]()
    for finding in report.open:
        seen[finding.identity] += 1
        name = ascii((*finding.identity, seen[finding.identity]))
        yield finding, hashlib.sha256(name.encode()).hexdigest()[:32]


class LineHashes:
    """Code scanning's `primaryLocationLineHash`.

    It is a polynomial over the 100 UTF-16 units from the start of a line, less spaces and tabs,
    followed by a count that tells apart the lines with equal hashes.
    """

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._windows: dict[str, list[str]] = {}

    def of(self, path: str, line: int) -> str | None:
        """Return the line's hash, or None if there is no such line, as in a file that is absent."""
        if path not in self._windows:
            self._windows[path] = self._read_windows(path)
        windows = self._windows[path]
        if not 1 <= line <= len(windows):
            return None
        window = windows[line - 1]
        units = memoryview(window.encode("utf-16")).cast("H")[1:]  # The first unit is a BOM.
        value = 0
        for unit in units[:_WINDOW_UNITS]:
            value = (value * _MULTIPLIER + unit) % 2**64
        return f"{value:x}:{windows[:line].count(window)}"

    def _read_windows(self, path: str) -> list[str]:
        try:
            data = self._tree.read(path, SCHEMA.limits.attachment_bytes)
        except UnreadableError:
            return []
        if data is None:
            return []
        text = re.sub(r"\r\n?", "\n", data.decode(errors="replace"))
        text = re.sub(r"[ \t]", "", text) + _END_OF_FILE + "\0" * _WINDOW_UNITS
        starts = [0, *(line_end.end() for line_end in re.finditer("\n", text))]
        return [text[start : start + _WINDOW_UNITS] for start in starts]
