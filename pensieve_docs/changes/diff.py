"""The result of `pensieve diff`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pensieve_docs.changes.comparison import Comparison
from pensieve_docs.changes.formats import text


@dataclass(frozen=True)
class Diff:
    comparison: Comparison

    @property
    def notices(self) -> Sequence[str]:
        return self.comparison.notices

    def as_json(self) -> dict[str, Any]:
        return self.comparison.as_json()

    def as_text(self) -> str:
        return text.render(self.comparison)

    def as_markdown(self) -> str:
        """A pull request comment. Unlike the others, it shows nothing that is withheld."""
        from pensieve_docs.changes.formats import markdown  # It loads the site's code.

        return markdown.render(self.comparison)
