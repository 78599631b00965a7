"""The kinds of folder that we understand. To add one, add a row to `FAMILIES`."""

from typing import Literal, NamedTuple


class Family(NamedTuple):
    name: str
    description: str
    usual_paths: tuple[str, ...] = ()  # How its folder's or file's path ends, in lowercase.
    layer: str = "knowledge"
    publish: bool = True
    # Where the status of a document is written. In a journal, "Status:" is about the work.
    status_in: Literal["header", "frontmatter", "nowhere"] = "nowhere"
    dated: bool = True
    dialect: str = ""  # The name of Markdown syntax that only this family has.
    globs_field: str = ""  # Its value becomes `sources`.


RECORDS = Family(
    "adr",
    "decision records",
    (
        "adr", "adrs", "madr", "decisions", "decision-records", "decision-log",
        "architecture-decisions", "architecture-decision-records", "决策", "决策记录", "架构决策",
    ),
    layer="decision",
    status_in="header",
)  # fmt: skip
PENSIEVE = Family("pensieve", "another project's notes", (".pensieve",))
VAULT = Family("obsidian", "an Obsidian vault", status_in="frontmatter", dialect="obsidian")
PLAIN = Family("markdown", "Markdown", status_in="header")
INSTRUCTIONS = Family(
    "instructions",
    "instructions for agents",
    ("claude.md", "agents.md", "gemini.md", ".github/copilot-instructions.md"),
    publish=False,
    dated=False,
)

FAMILIES = (
    PENSIEVE,
    Family("serena", "Serena's memories", (".serena/memories",), publish=False, dialect="serena"),
    Family("cline", "a memory bank", ("memory-bank", "cline-docs"), publish=False),
    Family("solutions", "solved problems", ("docs/solutions",), status_in="frontmatter"),
    Family(
        "cursor-rules",
        "Cursor's rules",
        (".cursor/rules",),
        publish=False,
        dated=False,
        globs_field="globs",
    ),
    Family(
        "claude-rules",
        "Claude's rules",
        (".claude/rules",),
        publish=False,
        dated=False,
        globs_field="paths",
    ),
    Family(
        "copilot-instructions",
        "Copilot's instructions",
        (".github/instructions",),
        publish=False,
        dated=False,
        globs_field="applyTo",
    ),
    INSTRUCTIONS,
    RECORDS,
    VAULT,
    PLAIN,
)


def family_by_path(path: str) -> Family | None:
    """The family that is usually kept at `path`, or in a folder above it. The nearest wins."""
    path = "/" + path.lower().replace("_", "-").replace(" ", "-")
    while path:
        for family in FAMILIES:
            if path.endswith(tuple(f"/{ending}" for ending in family.usual_paths)):
                return family
        path = path.rpartition("/")[0]
    return None
