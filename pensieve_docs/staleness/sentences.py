"""Where a note names something, and whether it says that the thing exists now.

All of it is judged by sentence and never by line, so that reflowing a paragraph changes nothing.
"""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from pensieve_docs.corpus import Corpus, Note, genres, hidden_text
from pensieve_docs.corpus.sections import section_named, title_heading
from pensieve_docs.staleness.mentioned_names import SOURCE_ENDING, Name, NameKind, value_after


class Stance(Enum):
    CURRENT = auto()  # It is there.
    NOT_CURRENT = auto()  # It was there, might be, or should not be.
    REMOVED = auto()  # The note decides to remove or rename it, or tells that this was done.


class Occurrence(NamedTuple):
    line: int
    start: int
    end: int


_REACH = 300  # Characters on either side of a name, within which its sentence is looked for.
_MOST_OCCURRENCES = 50  # Of one name in one note.
_LONGEST_LABEL = 3  # Words before a colon. More is a clause.

# The long patterns are left for `re` to compile on first use, which a warm run never reaches.
_SENTENCE_BREAK = (
    r"(?<!\be\.g)(?<!\bi\.e)[.!?;](?=[*_)]*\s)|[。！？；]|\n---\n"
    r"|\n(?=[ \t>]*+(?:\n|[-*+] |\d+[.)] |#+ |\||```|~~~))"
)
_HEADING_LINE = re.compile(r"^#+ .*\n", re.MULTILINE)
_REST_OF_PATH = re.compile(rf"/[\w/]*\.\w|(?:{SOURCE_ENDING}|\.md|\.json)\b(?!\()")
_CODE_SPAN = re.compile(r"`[^`]*`")

_REMOVE = (
    r"remov(?:e|ing)|delet(?:e|ing)|drop(?:ping)?|renam(?:e|ing)|replac(?:e|ing)|retir(?:e|ing)"
    r"|deprecat(?:e|ing)|eliminat(?:e|ing)|get rid of|stop using"
    r"|(?:migrat|mov|upgrad)(?:e|ing)(?: away)? from|switch(?: away)? from|upgrade|bump"
    r"|(?:removal|deletion|replacement|deprecation) (?:of|for)|migration from"
)
_DID_REMOVE = (
    r"removed|deleted|dropped|renamed|replaced|retired|deprecated|eliminated|got rid of"
    r"|stopped using|(?:migrated|switched|upgraded|moved away)(?: away)? from"
)
_REMOVED = (
    r"removed|deleted|dropped|renamed|replaced|retired|deprecated|superseded|moved|merged|gone"
    r"|obsolete|eliminated|split|migrated|upgraded|bumped"
)
_CHINESE_REMOVED = r"删除|删掉|移除|去掉|废弃|弃用|改名|更名|重命名|替换|取代|改为|改成"
_GAP = r"""[\s`*"'()\[\]:：（]*+"""  # Markup between a word and the name that it governs.
_ARTICLE = r"(?:(?:the|all|our|this|old|unused)\s+){0,2}"
# The names that come first in a list, which a verb governs together with the last.
_LISTED = r"(?:\s*`[^`]++`\s*+(?:,? ?(?:and|or)\b|[,、和与及]))*"

_REMOVED_BEFORE = (
    rf"(?i)(?:(?:(?<!not )(?<!n't )(?<!never )\b(?:{_REMOVE})"
    rf"|(?:^|\bwe )(?:have )?(?:{_DID_REMOVE}))\s+{_ARTICLE}"
    rf"|(?<!不要)(?<![不别勿])(?:{_CHINESE_REMOVED})了?){_LISTED}{_GAP}$"
)
_REMOVED_AFTER = (
    rf"{_GAP}(?:(?:\w+\s+)?(?:(?:will|shall|should|to|can)\s+be|was|were|ha(?:s|ve) been)"
    rf"\s+(?:{_REMOVED})\b"
    rf"|(?:[将应]被?|被)(?:{_CHINESE_REMOVED})|(?:改名|更名|重命名)为)"
)
_NOT_CURRENT_BEFORE = (
    rf"(?i)(?:\b(?:{_REMOVED}|replaces|supersedes|removes|renames|was|were|had|used|old|former|previous|legacy"
    r"|original|no|not|never|without|instead of|rather than|avoid"
    r"|(?:not|n't|never) (?:use|bring)|we tried|(?:the|in) place of|decided against(?: \w+)?"
    r"|(?:retired|former|legacy|obsolete)(?: \w+){1,2})"
    rf"(?:\s+from)?\s*{_ARTICLE}|旧的?|原来?的?|没有|不要使?用|而不是|而非|~~){_LISTED}{_GAP}$"
    rf"|\be\.g\.,?\s*{_ARTICLE}{_GAP}$"
)
# The clause that leads up to the name is in the past, as in "the crash was caused by `x`".
_PAST_CLAUSE = (
    r"(?i)(?:^|[,:])(?:(?!\b(?:that|which|who|what|if|when|whether|is|are)\b)[^,:])*"
    r"\b(?:was|were|(?:migrated|switched) from)\b(?:(?!\b(?:to|so|and|but|now)\b)[^,:])*$"
)
_NOT_CURRENT_AFTER = (
    rf"{_GAP}(?:(?:\w+\s+)?(?:was|were|had|did|became|existed|lived|held)\b"
    rf"|(?:\w+\s+)?(?:(?:is|are|has|have|got|now|been|since)\s+)*(?:{_REMOVED})\b"
    # "`x` returned nil" is a story, and "`x` defined in a.py" is not.
    r"|[a-z]{3,}(?<!e)ed (?!in|by|for|to|from|with|as|at|on|when|via|under|into)"
    r"|(?:is|are) now (?:called|named|`)|does(?: not|n't) exist"
    rf"|已经?(?:[于在][^，。]{{1,20}}?)?被?(?:{_CHINESE_REMOVED}|迁移|不)|不存在|~~)"
)
_NOT_CURRENT_ANYWHERE = (
    r"(?i)\b(?:previously|formerly|originally|historical(?:ly)?|no longer|any ?more|at the time"
    r"|before the (?:fix|change|rewrite|refactor(?:ing)?|migration)|back then"
    r"|(?<!is )(?<!are )(?<!be )(?<!, )used to"
    r"|(?:until|as of|before|prior to) (?:v?\d[\d.]*|version|commit|release))\b"
    r"|曾经?|以前|此前|原先|原本|原名|旧版|不再|当时"
    # A tick box is a plan or a record of work, and so is a sentence that opens with what was done.
    r"|^[\W\d]*(?:\[[ x]\]|(?:added|created|implemented|modified|updated|refactored|introduced"
    r"|consolidated|merged|moved|removed|renamed|replaced)"
    r" (?!in |by |when |on |at |with |via ))"
)
# A change that is told, as in "→ deleted", and not one that code makes, as in "is deleted".
# What follows it in the paragraph is about what went.
_TOLD_REMOVAL = (
    r"(?i)(?:^|[^\w\s]|\b(?:was|were|been|now))[\s*]*"
    r"(?:removed|deleted|dropped|renamed|replaced|retired|deprecated|superseded)\b"
    r"(?=[\s*]*(?:$|[.,;:()|→—]|(?:in|by|with|to|from|since|as|and|but|for)\b))"
    r"|(?:not|n't|never) (?:re-?introduce|re-?add|restore|revive|bring back)\b"
    rf"|\bwe (?:have )?(?:{_DID_REMOVE}) (?:it|them)\b|已经?被?(?:{_CHINESE_REMOVED})了?$"
)
_ITEM_START = r"\n[ \t>]*+(?:[-*+] |\d+[.)] |#+ |\|)"
# A heading, a line that leads into a block, or a comment inside one.
_NOT_CURRENT_LABEL = (
    r"(?i)^[\W\d]*(?:before(?=\s*(?:$|[^\w\s]|the (?:fix|change)))|old|previous(?:ly)?|original"
    r"|legacy|removed|deleted|deprecated|rejected|bad|wrong|incorrect|broken|don't|anti-?patterns?"
    r"|history|change ?log|migrati(?:on|ng)|upgrading|breaking changes?"
    r"|what (?:didn't|did not) work"
    r"|roadmap|future|(?:implementation|rollout) plan)\b"
    r"|^[\W\d]*(?:修改前|修复前|之前|旧|错误(?:写法|示例|做法)|反例|已(?:删除|移除|废弃)|历史|变更记录)|❌"
)
_OPPOSITE_LABEL = (
    r"(?i)^\W*(?:after|new|now|good|right|correct|fixed|do)\b|^\W*(?:修改后|修复后|之后|新|正确)|✅"
)
# A sentence that leads into a list of things to do.
_PLANNED_STEPS = (
    r"(?i)\bwe(?: will| shall|'ll| plan to| intend to)\b.*\b(?:steps|procedure|phases|stages)\b"
    r"|(?:计划|我们将).*(?:步骤|阶段)"
)
# A value that the reader might choose says nothing of the one that the code has.
_EXAMPLE = r"(?i)\b(?:examples?|for instance|such as|e\.g|suppose)\b|例如|比如|示例"
_CHOSEN_BEFORE = (
    r"(?i)(?:(?:\b(?:set|setting|export|pass|passing|try|if|when)|(?<![已被])设置|如果|[将把])"
    rf"{_GAP}|\s-e )$"
)
# What stands before a file that the reader is to write, or to look for first.
_MADE_BEFORE = r"(?i)(?:\S +>>? ?| -o |\bcreate (?:an? |the )?(?:new )?(?:file )?`|\bcheck if `)$"
_BRACKETED = r"\W<>|[^$]\{\}"  # What stands around `<name>` and `{name}`.
_AFTER_BRACKETED = r"\w[>}]"  # What stands before `_dir` in `<name>_dir`.
_MADE_UP = r"`?(?:[Mm]y|[Yy]our|[Ff]oo|MY|YOUR)(?:[_-]|[A-Z][a-z])"
_SETTINGS_FENCE = r"(?:```|~~~)\s*(?:toml|ini|cfg|conf|properties|env|hcl|$)"
_SHELL_FENCE = r"(?:```|~~~)\s*(?:sh|bash|zsh|shell|console|env|dotenv)\b"
_COMMENT = re.compile(r"\s*(?:#|//|--|;|/\*|<!--)")
# A decision's background tells how things stood before it, and its options what never was.
_BEFORE_A_DECISION = (
    r"(?i)^[\W\d]*(?:context(?! links)|background|problem|motivation|decision drivers|pros and cons"
    r"|背景|上下文(?!链接)|问题)"
)
# `sources`, and what agents' rule files call it.
_CITING_FIELDS = ("sources", "globs", "paths", "applyTo")
# Their flags are their own, unless they only run something else.
_OTHER_PROGRAM = (
    r"[\s$]*(?:sudo )?(?:git|gh|docker|kubectl|curl|grep|rm|npm|pnpm|yarn|pip|uv|cargo|go|pytest) "
    r"(?!run |exec )"
)


def occurrences(text: str, typed: str, name: Name | None = None) -> Iterator[Occurrence]:
    """Find where `typed` stands whole. For a name with a value, only where it has that value."""
    # A path must not be the end of a longer one, while `a.b` does name `b`.
    joining = "_" if name else "_/.-"
    line, counted, end, found = 1, 0, 0, 0
    while found < _MOST_OCCURRENCES and (start := text.find(typed, end)) >= 0:
        end = start + len(typed)
        before, after = text[start - 1 : start], text[end : end + 1]
        if before == "/" and text[start - 2 : start - 1] in (".", " ", "(", "`"):
            before = ""  # `./a` and `/a` are `a`.
        if typed[0] != "`" and (_joins(before, joining) or _joins(after, "_-")):
            continue
        if (
            name
            and name.kind in (NameKind.IDENTIFIER, NameKind.WORD)
            and _REST_OF_PATH.match(text, end)
        ):
            continue
        if name and name.is_valued and value_after(name.kind, text, end) != name.detail:
            continue
        line += text.count("\n", counted, start)
        counted, found = start, found + 1
        yield Occurrence(line, start, end)


def sentence_around(text: str, place: Occurrence) -> tuple[str, str]:
    """Return the rest of the sentence, before and after the name, on one line each."""
    before = text[max(0, place.start - _REACH) : place.start].rpartition("\n\n")[2]
    after = text[place.end : place.end + _REACH].partition("\n\n")[0]
    # The x stands for the name, without which its line might seem blank.
    before = _HEADING_LINE.sub("\n\n", f"{before}x")
    before = re.split(_SENTENCE_BREAK, before)[-1].removesuffix("x")
    after = re.split(_SENTENCE_BREAK, after, maxsplit=1)[0]
    return re.sub(r"\s+", " ", before), re.sub(r"\s+", " ", after)


class NoteText:
    """How one note speaks of what it names."""

    def __init__(self, corpus: Corpus, note: Note) -> None:
        self._note = note
        self._is_record = genres.is_record(corpus, note)
        # The frontmatter for its `sources`, and the body without its private comments.
        end = note.block_lines[1]
        body = hidden_text.uncommented(corpus.body(note))
        self.lines = corpus.text(note).split("\n")[:end] + body.split("\n")[end:]
        self.text = "\n".join(self.lines)

    def places(self, typed: str, name: Name | None = None) -> list[tuple[Occurrence, Stance]]:
        return [(each, self._stance(each, name)) for each in occurrences(self.text, typed, name)]

    def claims(self, typed: str, name: Name | None = None) -> list[Occurrence]:
        """Find the places that say the thing exists. None in a note that has it removed."""
        places = self.places(typed, name)
        if any(stance is Stance.REMOVED for _, stance in places):
            return []
        return [place for place, stance in places if stance is Stance.CURRENT]

    def makes(self, path: str) -> bool:
        """Tell whether the note has its reader create the file, which need not be there before."""
        for place in occurrences(self.text, path):
            if re.search(_MADE_BEFORE, self.text[max(0, place.start - _REACH) : place.start]):
                return True
        return False

    def sentence(self, place: Occurrence) -> str:
        """Return the sentence, without the name itself."""
        return " ".join(sentence_around(self.text, place))

    def is_in_backticks(self, place: Occurrence) -> bool:
        line_start = self.text.rfind("\n", 0, place.start) + 1
        return self.text.count("`", line_start, place.start + 1) % 2 == 1

    def _stance(self, place: Occurrence, name: Name | None) -> Stance:
        note = self._note
        if self._is_record:
            return Stance.NOT_CURRENT
        if note.block_lines[0] <= place.line <= note.block_lines[1]:
            return (
                Stance.CURRENT
                if self._field_at(place.line) in _CITING_FIELDS
                else Stance.NOT_CURRENT
            )
        if name and name.kind is NameKind.FLAG and self._is_in_other_command(place):
            return Stance.NOT_CURRENT
        if name and name.kind is NameKind.NEAR_FILE and not self._is_near(place.line, name.detail):
            return Stance.NOT_CURRENT
        if name and self._is_placeholder(place):
            return Stance.NOT_CURRENT
        if fence := self._fence_at(place.line):
            is_past = self._is_example_or_past(place, fence, name)
        else:
            before, after = sentence_around(self.text, place)
            before = re.sub(r"[\w.:/-]*$", "", before, flags=re.ASCII)  # Of `a.b`, the `a.`.
            if re.search(_REMOVED_BEFORE, before) or re.match(_REMOVED_AFTER, after):
                return Stance.REMOVED
            if name and name.kind is NameKind.VALUE and _is_example_value(before, after):
                return Stance.NOT_CURRENT
            is_past = _is_not_current(before, after) or self._has_past_label(place.line)
            is_past = is_past or bool(re.search(_TOLD_REMOVAL, self._item_up_to(place) + after))
        return (
            Stance.NOT_CURRENT
            if is_past or self._is_in_past_section(place.line)
            else Stance.CURRENT
        )

    def _is_in_other_command(self, place: Occurrence) -> bool:
        before = self.text[max(0, place.start - _REACH) : place.start]
        command = re.split(r"[`\n|;&]", before)[-1]
        return bool(re.match(_OTHER_PROGRAM, command))

    def _item_up_to(self, place: Occurrence) -> str:
        """Return the paragraph, list item or table row, as far as the end of the name."""
        reach = self.text[max(0, place.start - _REACH) : place.end]
        return " ".join(re.split(_ITEM_START, reach.rpartition("\n\n")[2])[-1].split())

    def _is_near(self, line: int, path: str) -> bool:
        above = [heading.text for heading in self._note.headings if heading.line <= line]
        return posixpath.basename(path) in " ".join([self.lines[line - 1], *above[-1:]])

    def _is_placeholder(self, place: Occurrence) -> bool:
        name = self.text[place.start : place.end]
        around = (
            self.text[max(0, place.start - 2) : place.start] + self.text[place.end : place.end + 1]
        )
        is_ending = name.startswith("_") and re.match(_AFTER_BRACKETED, around)
        return bool(re.fullmatch(_BRACKETED, around) or is_ending or re.match(_MADE_UP, name))

    def _field_at(self, line: int) -> str:
        starts = self._note.field_lines
        above = [field for field in starts if starts[field] <= line]
        return max(above, key=starts.__getitem__, default="")

    def _fence_at(self, line: int) -> tuple[int, int] | None:
        fences = self._note.code_lines
        index = bisect_right(fences, (line, len(self.lines) + 1)) - 1
        return fences[index] if index >= 0 and line <= fences[index][1] else None

    def _is_example_or_past(
        self, place: Occurrence, fence: tuple[int, int], name: Name | None
    ) -> bool:
        first, line = fence[0], self.lines[place.line - 1]
        if name and name.kind is NameKind.VALUE and self._is_example_block(first, name):
            return True
        if name and self._is_variable_of(fence, name.text):
            return True
        if line.startswith("-") and "diff" in self.lines[first - 1]:
            return True
        if re.search(rf"\b(?:{_REMOVED})\b|{_CHINESE_REMOVED}|❌", line, re.IGNORECASE):
            return True
        for above in reversed(self.lines[first : place.line]):
            if _COMMENT.match(above) and re.search(_OPPOSITE_LABEL, above):
                return False
            if _COMMENT.match(above) and re.search(_NOT_CURRENT_LABEL, above):
                return True
        return _is_past_lead_in(self._text_above(first))

    def _is_variable_of(self, fence: tuple[int, int], text: str) -> bool:
        """Tell whether a sample makes a variable of that name for itself."""
        if not text[0].islower() or re.search(_SETTINGS_FENCE, self.lines[fence[0] - 1]):
            return False
        name = re.escape(text)
        bound = (
            rf"(?<!export )\b(?:let|const|var|val|mut|for|as) {name}\b|^\s*{name}(?:, \w+)* :?= "
        )
        return any(re.search(bound, line) for line in self.lines[fence[0] : fence[1]])

    def _is_example_block(self, first: int, name: Name) -> bool:
        """Tell whether a block may pass any value that it likes. A quoted constant is a claim."""
        if not name.text.isupper() or re.search(_SHELL_FENCE, self.lines[first - 1]):
            return True
        return bool(re.search(_EXAMPLE, self._text_above(first)))

    def _has_past_label(self, line: int) -> bool:
        """Tell whether the line opens with a label such as "Removed:", or is listed under one."""
        label, colon, _ = self.lines[line - 1].replace("：", ":").partition(":")
        is_label = colon and len(label.split()) <= _LONGEST_LABEL
        if is_label and re.search(_NOT_CURRENT_LABEL, _CODE_SPAN.sub("x", label)):
            return True
        while line > 1 and re.match(r"\s*(?:[-*+|] |\d+[.)] )|\s+\S", self.lines[line - 1]):
            line -= 1
        lead_in = self._text_above(line + 1)
        if not lead_in.rstrip("* ").endswith((":", "：")):
            return False
        paragraph = "\n".join(self.lines[:line]).rstrip()
        sentence, _ = sentence_around(paragraph, Occurrence(line, len(paragraph), len(paragraph)))
        return _is_past_lead_in(lead_in) or bool(re.search(_PLANNED_STEPS, sentence))

    def _text_above(self, line: int) -> str:
        return next(filter(str.strip, reversed(self.lines[max(0, line - 3) : line - 1])), "")

    def _is_in_past_section(self, line: int) -> bool:
        note = self._note
        level = 7
        for heading in reversed(note.headings):
            if heading.line > line or heading.level >= level or heading is title_heading(note):
                continue
            level = heading.level
            if section_named(heading.text) == "alternatives":
                return True
            if re.search(_NOT_CURRENT_LABEL, heading.text):
                return True
            if note.layer == "decision" and re.search(_BEFORE_A_DECISION, heading.text):
                return True
        return False


def _is_not_current(before: str, after: str) -> bool:
    if re.search(_NOT_CURRENT_BEFORE, before) or re.match(_NOT_CURRENT_AFTER, after):
        return True
    if re.search(_PAST_CLAUSE, before):
        return True
    return bool(re.search(_NOT_CURRENT_ANYWHERE, f"{before} {after}"))


def _is_example_value(before: str, after: str) -> bool:
    if re.search(r"(?i)\bdefault|默认", f"{before} {after}"):
        return False
    return bool(re.search(_EXAMPLE, before) or re.search(_CHOSEN_BEFORE, before))


def _is_past_lead_in(line: str) -> bool:
    if line.startswith("#"):  # A heading counts for its whole section, unless it is the title.
        return False
    return bool(re.search(_NOT_CURRENT_LABEL, line) or re.search(_NOT_CURRENT_ANYWHERE, line))


def _joins(character: str, marks: str) -> bool:
    return character.isascii() and (character.isalnum() or (character != "" and character in marks))
