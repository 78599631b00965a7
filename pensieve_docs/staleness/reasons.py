"""The result of a scan: what is, or may be, no longer true in each note."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from msgspec import Struct
from msgspec.structs import replace

from pensieve_docs.corpus import Corpus
from pensieve_docs.text import credentials

# Why a line is untrue. The doctor, the hooks, the comment and the site all say it in these words.
_WORDING = {
    "en": {
        "gone": "`{name}` is gone {when}",
        "gone_from": "`{name}` is gone from `{file}` {when}",
        "changed": "`{name}` has another value {when}",
        "changed_to": "`{name}` is no longer {old} {when}: it is now {now}",
        "renamed": ": it is now `{new_name}`",
        "renamed_in": ": it is now `{new_name}`, in `{now}`",
        "moved": ": it is now in `{now}`",
        "since": "since {commit}",
        "uncommitted": "in the work tree",
        "stop": ".",
    },
    "zh": {
        "gone": "{when}，`{name}` 已不存在",
        "gone_from": "{when}，`{file}` 中已没有 `{name}`",
        "changed": "{when}，`{name}` 的值已改变",
        "changed_to": "{when}，`{name}` 不再是 `{old}`：现在是 `{now}`",
        "renamed": "：现在是 `{new_name}`",
        "renamed_in": "：现在是 `{now}` 中的 `{new_name}`",
        "moved": "：现在位于 `{now}`",
        "since": "自提交 `{commit}` 起",
        "uncommitted": "在工作区中",
        "stop": "。",
    },
}


class Reason(Struct, frozen=True, gc=False):
    code: str  # CODE-001, CODE-002 or CODE-003.
    line: int
    message: str  # One sentence, with paths and names in backticks.
    subject: str = ""  # The name, or the path from the project root.
    commit: str | None = None  # The one that took it away. None if that is not committed yet.
    renamed_to: str | None = None
    key: str = ""
    kind: str = ""  # For CODE-001: path, identifier, flag or value.
    typed: str = ""  # The subject as the note spells it.
    lines: tuple[int, ...] = ()  # `line`, and the later ones that say the same.
    claim: str = ""  # What `refine keep` records: the subject, with its value if it has one.
    path: str = ""  # The file that went, or that had the name.
    new_value: str | None = None  # A value that may be quoted, or the file that has the name now.
    name: str = ""  # As the account calls the subject, if not by that.
    left_file: bool = False  # The name has left `path`, and may live on elsewhere.
    old_value: str = ""

    def account(self, language: str = "en") -> str:
        """Say why the line is untrue, in one sentence with paths and names in backticks."""
        words = _WORDING[language]
        if self.kind == "value":
            sentence = words["changed_to" if self.new_value else "changed"]
        else:
            sentence = words["gone_from" if self.left_file else "gone"]
            if self.renamed_to:
                sentence += words["renamed_in" if self.new_value else "renamed"]
            elif self.new_value:
                sentence += words["moved"]
        filled = sentence.format(
            name=self.name or self.subject,
            file=self.path,
            when=since_phrase(self.commit, language),
            old=self.old_value,
            now=self.new_value,
            new_name=self.renamed_to,
        )
        return credentials.mask(filled + words["stop"])

    def worded(self) -> "Reason":
        return replace(self, message=self.account())

    def without_successor(self) -> "Reason":
        """Return the same reason, silent on where its subject went."""
        return replace(self, renamed_to=None, new_value=None).worded()


@dataclass(frozen=True, eq=False)
class Freshness:
    corpus: Corpus
    reasons: Mapping[str, Sequence[Reason]]  # By key, for the notes that have any.
    unchecked: str = ""  # What git could not tell, as a sentence.

    def explain(self, key: str) -> list[str]:
        """Say why a note is stale, in sentences. Empty if it is not."""
        sentences = []
        for reason in self.reasons.get(key, ()):
            if reason.code == "CODE-001":
                sentences.append(f"Line {reason.line}: {reason.message}")
            elif reason.code == "CODE-003":
                sentences.append(reason.message)
        return sentences


def since_phrase(commit: str | None, language: str = "en") -> str:
    """Say since when something has been so."""
    words = _WORDING[language]
    return words["since"].format(commit=commit[:7]) if commit else words["uncommitted"]
