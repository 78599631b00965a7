"""What `include` found, added or removed."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from pensieve_docs.corpus.included.collection import Collection
from pensieve_docs.corpus.publishing.policy import withheld_by_setting
from pensieve_docs.schema import SCHEMA
from pensieve_docs.text.budget import counted
from pensieve_docs.text.escape import terminal_line
from pensieve_docs.tools.shared.replies import first_lines


class CollectionRow(NamedTuple):
    path: str
    name: str
    family: str
    layer: str | None  # None for another project's notes, which keep their own.
    documents: int
    included: bool
    publish: bool
    problem: str | None

    @classmethod
    def of(cls, collection: Collection, *, included: bool) -> Self:
        return cls(
            path=collection.path,
            name=collection.name,
            family=collection.family.name,
            layer=None if collection.family.name == "pensieve" else collection.layer,
            documents=len(collection.documents),
            included=included,
            publish=not withheld_by_setting(collection),
            problem=collection.problem or None,
        )

    def cells(self) -> list[str]:
        folder = SCHEMA.layers[self.layer].folder if self.layer else "*"
        remark = self.problem or ("" if self.publish else "not published")
        return [self.path, f"{self.documents:,}", self.family, f"{folder}/{self.name}", remark]


@dataclass(frozen=True)
class CollectionList:
    """With no path: what is included, and what could be."""

    rows: Sequence[CollectionRow]

    def as_json(self) -> dict[str, Any]:
        return {"collections": [row._asdict() for row in self.rows]}

    def as_text(self) -> str:
        included = [row for row in self.rows if row.included]
        candidates = [row for row in self.rows if not row.included]
        parts = []
        if included:
            parts.append(f"Included:\n{_table(included)}")
        if candidates:
            largest = max(candidates, key=lambda row: (row.layer == "decision", row.documents))
            parts.append(f"Found, and not included:\n{_table(candidates)}")
            parts.append(
                f"Include one with `pensieve include {shlex.quote(terminal_line(largest.path))}`, "
                "or all with `pensieve include --all`. No document is changed."
            )
        else:
            found = "Nothing else was found" if included else "No documents were found"
            parts.append(f"{found}. Any folder of Markdown will do: `pensieve include PATH`.")
        return "\n\n".join(parts)


@dataclass(frozen=True)
class Inclusion:
    """The collections that a call added, changed or removed."""

    rows: Sequence[CollectionRow]
    other_findings: int = 0  # Those that the change causes, below MUST_FIX.
    unchosen: str = ""  # One of the paths that wait for `--publish` or `--no-publish`.

    def as_json(self) -> dict[str, Any]:
        return CollectionList(self.rows).as_json()

    def as_text(self) -> str:
        if not self.rows:
            return (
                "Nothing more was found to include. Name any folder of Markdown instead, "
                "or start notes of your own with `pensieve init`."
            )
        if self.rows[0].included:
            lines = [
                "Included, and read where they lie:",
                _table(self.rows),
                "",
                "Browse them with `pensieve serve`, or ask with `pensieve recall QUESTION`.",
            ]
            if self.unchosen:
                command = f"pensieve include {shlex.quote(terminal_line(self.unchosen))} --publish"
                lines.append(f"A vault or plain folder stays on this machine until `{command}`.")
        else:
            lines = ["No longer included. The files stay as they are:", _table(self.rows)]
        if self.other_findings:
            lines.append(f"`pensieve doctor` has {counted(self.other_findings, 'new warning')}.")
        return "\n".join(lines)


def _table(rows: Sequence[CollectionRow]) -> str:
    cells = [["PATH", "DOCUMENTS", "FAMILY", "KEYS", ""]]
    cells += [list(map(terminal_line, row.cells())) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = []
    for line in cells:
        padded = map(str.ljust, line, widths)
        lines.append(f"  {'  '.join(padded)}".rstrip())
    return "\n".join(first_lines(lines))
