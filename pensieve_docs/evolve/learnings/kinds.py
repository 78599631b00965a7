"""The kinds of entry, their files, and the headings under which people write their fields."""

from typing import NamedTuple

FOLDER = ".learnings"


class EntryKind(NamedTuple):
    file: str
    titles: tuple[str, str]  # English, then Chinese.
    fields: dict[str, tuple[str, ...]]  # English, Chinese, then the other wordings that we read.

    @property
    def path(self) -> str:
        return f"{FOLDER}/{self.file}"


KINDS = {
    "lesson": EntryKind(
        "LEARNINGS.md",
        ("Learnings", "学习记录"),
        {
            "learned": ("What we learned", "学到了什么", "What I learned", "Learned", "Details"),
            "practice": ("Best practice", "最佳实践", "Best practices", "Suggested action"),
            "improve": ("To improve", "待改进", "Improvements", "What to improve", "可以改进"),
        },
    ),
    "error": EntryKind(
        "ERRORS.md",
        ("Errors", "错误记录"),
        {
            "message": ("Message", "错误信息", "Error message", "Error", "错误"),
            "cause": ("Root cause", "根本原因", "Cause", "原因", "根因"),
            "solution": ("Solution", "解决方案", "Fix", "Suggested fix", "Resolution", "解决方法"),
            "prevention": ("Prevention", "预防措施", "预防"),
        },
    ),
    "feature": EntryKind(
        "FEATURE_REQUESTS.md",
        ("Feature requests", "功能需求"),
        {
            "need": ("Need", "需求描述", "Description", "Requested capability", "需求"),
            "use_cases": ("Use cases", "使用场景", "Use case", "User context"),
            "priority": ("Priority", "优先级"),
            "suggestion": ("Suggestion", "实现建议", "Suggested implementation", "Implementation"),
        },
    ),
}

# Lines that we put below an entry's heading. Each is a fact of its own, so that merges add them up.
SEEN_AGAIN = ("Seen again", "再次出现")
PROMOTED = ("Promoted to", "已提升为")

# How other tools, and people, note an entry's date, its count and its gist.
SUMMARY = ("Summary", "摘要", "概要", "总结")
LOGGED = ("Logged", "Date", "日期", "时间")
COUNT = ("Occurrences", "Count", "Recurrence count", "出现次数", "次数")
