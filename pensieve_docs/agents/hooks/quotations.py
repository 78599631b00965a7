"""Which words of a lesson to quote: its fix, rule or warning, rather than its problem."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from pensieve_docs.agents.hooks.delivery import QUOTATION_TOKENS
from pensieve_docs.corpus import Note, genres, hidden_text
from pensieve_docs.corpus.conclusion import says_nothing, stated_conclusion
from pensieve_docs.corpus.sections import section_named, title_heading
from pensieve_docs.staleness.mentioned_names import words_in
from pensieve_docs.text.budget import shortened, tokens

_LABEL_TOKENS = 8
_COLONS = (":", "：")
_CODE_SPAN = re.compile(r"`[^`]*`")
_OPENS_ITEM = re.compile(r"[\s>]*(?:[-*+] |\d{1,3}[.)] |\|)")
_MARKUP = re.compile(
    r"^[\s>]*(?:[-*+] |\[![\w-]+\]|```.*|~~~.*)?|\*\*(?=\w|`)|(?<=[^\s/])\*\*(?!/)"
)
_RULE = re.compile(
    r"\b(?:must|never|always|should|beware|warning)\b"
    r"|(?:^|[.:;,—] )(?:don['’]t|do not|avoid)\b"  # As an order, and not in a description.
    r"|必须|禁止|不要|不能|不得|务必|应该|避免|注意",
    re.IGNORECASE,
)
_REMEDY_HEADING = re.compile(
    r"\b(?:solutions?|fix(?:es)?|workarounds?|rules?|guidance|decision|insights?|takeaways?)\b"
    r"|解决|修复|规则|正确|结论|决策",
    re.IGNORECASE,
)
# What went wrong, what was tried or rejected, and where to read more.
_BACKGROUND_HEADING = re.compile(
    r"\b(?:symptoms?|problem|didn['’]t work|failed|environment|related|references|see also)\b"
    r"|症状|现象|参考",
    re.IGNORECASE,
)
_BACKGROUND_SECTIONS = ("context", "problem", "alternatives", "source", "links", "usage")


@dataclass
class Paragraph:
    """A paragraph of prose, an item of a list or a row of a table, with the code below it."""

    line: int
    last_line: int
    headings: tuple[str, ...]  # Those above it, less the title.
    text: str
    is_item: bool
    code: str = ""  # These two follow it.
    items: str = ""

    @property
    def states_rule(self) -> bool:
        return bool(_RULE.search(self.text))

    @property
    def is_advice(self) -> bool:
        return any(map(genres.opens_advice, self.headings))

    @property
    def is_remedy(self) -> bool:
        return self.is_advice or any(map(_REMEDY_HEADING.search, self.headings))

    @property
    def is_label(self) -> bool:
        """Whether it only introduces what follows, as "After the change:" does."""
        prose = _CODE_SPAN.sub("", self.text)
        return self.text.endswith(_COLONS) and tokens(prose) < _LABEL_TOKENS

    @property
    def is_background(self) -> bool:
        return not self.is_remedy and any(
            _BACKGROUND_HEADING.search(heading) or section_named(heading) in _BACKGROUND_SECTIONS
            for heading in self.headings
        )

    @property
    def is_option(self) -> bool:
        """Whether it is one of the ways that were weighed, and so may be a rejected one."""
        return "alternatives" in map(section_named, self.headings)

    @property
    def is_warning(self) -> bool:
        """Whether it is a rule or a warning that makes sense by itself."""
        return (self.states_rule or self.is_advice) and not (self.is_label or self.is_background)

    @property
    def whole_text(self) -> str:
        """The text, with what it introduces if it ends in a colon and leaves room."""
        if self.text.endswith(_COLONS) and tokens(self.text) < QUOTATION_TOKENS // 2:
            return self.text + self.code + self.items
        return self.text


def paragraphs_of(note: Note, body: str) -> list[Paragraph]:
    """Cut what a reader would see of a note into paragraphs, each on one line."""
    headings = {heading.line: heading for heading in note.headings}
    code = note.lines_in_code()
    trail: dict[int, str] = {}
    found: list[Paragraph] = []
    above = None  # The last paragraph of this section.
    for number, line in enumerate(hidden_text.blanked(body).split("\n"), 1):
        text = " ".join(_MARKUP.sub("", line).split())
        if heading := headings.get(number):
            trail = {level: each for level, each in trail.items() if level < heading.level}
            if heading is not title_heading(note):
                trail[heading.level] = heading.text
            above = None
        elif not text:
            continue
        elif number in code:
            if above:
                above.code += f" {text}"
        elif above and above.last_line == number - 1 and not _OPENS_ITEM.match(line):
            above.text += f" {text}"
            above.last_line = number
        else:
            is_item = bool(_OPENS_ITEM.match(line))
            above = Paragraph(number, number, tuple(trail.values()), text, is_item)
            found.append(above)
    _join_lists_to_introductions(found)
    return [each for each in found if not says_nothing(each.text)]


def _join_lists_to_introductions(paragraphs: list[Paragraph]) -> None:
    introduction = None
    for each in paragraphs:
        if not each.is_item or (introduction and introduction.headings != each.headings):
            introduction = None if each.is_item else each
        elif introduction:
            introduction.items += f" {each.text};"


def lesson_of(note: Note, body: str, paragraphs: Sequence[Paragraph]) -> str:
    """Return what the note teaches as a whole: its conclusion, or else its fix or first rule."""
    best = max(paragraphs, key=_merit, default=None)
    # In other people's formats, a summary or an opening quotation seldom holds the fix.
    prefers_remedy = best and best.is_remedy and note.included and note.layer == "knowledge"
    text = "" if prefers_remedy else stated_conclusion(note, body)
    text = text or (best.whole_text if best else note.description)
    return shortened(" ".join(text.split()), QUOTATION_TOKENS)


def passage_about(
    paragraphs: Sequence[Paragraph], lines: Collection[int], names: Collection[str]
) -> Paragraph | None:
    """Find the best paragraph that names a file, on one of `lines`, or holds its `names`."""
    wanted = {name.encode() for name in names}
    best, best_rank = None, (False, -1, 0)
    for each in paragraphs:
        shared = len(wanted & words_in(f"{each.text} {each.code}".encode(errors="replace")))
        names_file = any(each.line <= line <= each.last_line for line in lines)
        rank = each.is_warning, _merit(each), shared + names_file
        if (shared or names_file) and rank > best_rank:
            best, best_rank = each, rank
    return best


def _merit(paragraph: Paragraph) -> int:
    """Rate how likely a paragraph is to say what to do. At 0 it only describes."""
    if paragraph.is_background or paragraph.is_label:
        return -1
    return 2 if paragraph.is_remedy else int(paragraph.states_rule)
