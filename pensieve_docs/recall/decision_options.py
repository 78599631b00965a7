"""The options that a decision lists, and which of them it chose."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz import fuzz

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.conclusion import conclusion_of
from pensieve_docs.corpus.sections import find_section, section_text
from pensieve_docs.recall.passages import on_one_line
from pensieve_docs.text import words
from pensieve_docs.text.likeness import share_within

# The ways in which people set options apart, tried in this order: subheadings, bold numbered
# labels, list items, table rows and paragraphs.
_OPENINGS = (
    re.compile(r"#{3,6} "),
    re.compile(r"(?=\*\*(?:option|alternative|方案|选项) ?\w{1,2}\b)", re.IGNORECASE),
    re.compile(r"(?:[-*+]|\d{1,3}[.)]) "),
    re.compile(r"\|(?![\s:|-]*$)"),
    re.compile(r"(?=\S)"),
)
_LABEL = r"(?i:option|alternative|方案|选项) ?(\d{1,2}|[A-Z一二三四五])(?![A-Za-z0-9])"
_LABEL_ANYWHERE = re.compile(_LABEL)
_LEADING_LABEL = re.compile(rf"\W*(?:{_LABEL}|(\d{{1,2}})[.)] |([A-Z])(?:[.):：] | (?=[^ -~])))\W*")
# An option's name is in bold, or else ends at the first strong punctuation.
_NAME = re.compile(r"\*\*(.{1,200}?)\*\*|(.{1,200}?)(?:[:.](?: |$)|[：。|—]|\*\*| [-–] |$)")

_VERDICT_WORDS = (
    "chosen|selected|adopted|accepted|preferred|recommended"
    "|已?(?:采纳|采用|选择|选定|选用|推荐)|已选"
)
_MARKED_CHOSEN = re.compile(
    rf"✅|✔|✓|[(（\[【]\W{{0,3}}(?:{_VERDICT_WORDS}|this decision|本方案|当前方案)"
    rf"|(?:[—–:：|.。，]|\s-|→|\*\*)[\s*]*(?:{_VERDICT_WORDS})[\s*]*(?:[|.。,，:：;!]|$|because)",
    re.IGNORECASE,
)
_MARKED_REJECTED = re.compile(
    r"❌|✗|\b(?:rejected|not chosen|discarded)\b|[未不](?:采纳|采用)|否决|放弃", re.IGNORECASE
)

# As MADR writes it. What follows is the option's name, even if that holds a "not".
_CHOSEN_OPTION = re.compile(
    r"^[^\w\n]*(?:chosen|proposed|selected) option(?P<plural>s)?[\s*]*:\s*"
    r"(?P<name>.{1,2000}?)(?:\bbecause\b|\",|\n\n|\Z)",
    re.IGNORECASE | re.MULTILINE | re.DOTALL,
)
_CLAUSE_END = re.compile(r"[.,;:](?:\s|$)|[。，；：—(（]")
_REASONS = re.compile(r"\b(?:because|since|so that)\b|因为|由于", re.IGNORECASE)
_WHAT_GOES = re.compile(r"\breplac\w+ .*? (?:with|by)\b|\bfrom .*? to\b|[从把].*?[改换迁]", re.I)
_TURNS_DOWN = re.compile(
    r"\b(?:not?|never|instead of|rather than|over|without|until|unless|if|cannot)\b|n't"
    r"|\b(?:reject|defer|avoid|drop|replac|remov|skip|postpon|stop|revisit)|[不非弃替暂]|取代",
    re.IGNORECASE,
)
_RULED_OUT = re.compile(r"\b(?:rejected|deferred|dropped|postponed|ruled out)\b", re.IGNORECASE)
_MOST_CHARACTERS = 1000  # Of an option's first line, or of a verdict. Both say it sooner.

# The share of an option's name that a verdict must hold, to choose it and to perhaps mean it.
_MOST_OF_THE_NAME = 0.6
_PART_OF_THE_NAME = 0.4


class Option(NamedTuple):
    line: int
    label: str  # Such as `2` or `B`. Empty if it has none.
    name: str  # The words that name it, without the reasons for or against.
    first_line: str
    text: str


def options_of(note: Note, body: str) -> list[Option]:
    """Parse the options in a decision's section of alternatives."""
    heading = find_section(note, "alternatives")
    if not heading:
        return []
    options = []
    for offset, first_line, text in _items(section_text(note, heading, body).split("\n")):
        label, rest = "", on_one_line([first_line])
        if numbered := _LEADING_LABEL.match(rest):
            label = numbered[1] or numbered[2] or numbered[3]
            rest = rest[numbered.end() :]
        named = _NAME.match(rest.strip(" :：") or text)
        name = (named[1] or named[2]) if named else ""
        options.append(Option(heading.line + 1 + offset, label, name, first_line, text))
    return options


def chosen_among(options: Sequence[Option], note: Note, body: str) -> list[Option]:
    """Find the winners, which authors often list too. When in doubt, an option counts as chosen."""
    open_options = [each for each in options if not _MARKED_REJECTED.search(each.first_line)]
    if marked := [each for each in open_options if _MARKED_CHOSEN.search(each.first_line)]:
        return marked
    if stated := _CHOSEN_OPTION.search(body):
        verdict = on_one_line([stated["name"]])
        if stated["plural"]:
            return _by_label(options, verdict) or _touched_by(options, verdict)
        return _by_label(options, verdict) or _closest(options, verdict)
    for verdict in verdicts(note, body):
        if chosen := _by_label(open_options, verdict) or _by_name(open_options, verdict):
            return chosen
    return []


def verdicts(note: Note, body: str) -> list[str]:
    """Return the texts in which a decision says what it chose, the surest first."""
    if stated := _CHOSEN_OPTION.search(body):
        return [on_one_line([stated["name"]])]
    heading = find_section(note, "decision")
    decision = section_text(note, heading, body).strip() if heading else ""
    paragraph = on_one_line([decision.partition("\n\n")[0]])
    return [_affirmed(text) for text in (paragraph, conclusion_of(note, body), note.title)]


def _affirmed(text: str) -> str:
    """Return what the first clause that chooses anything is in favour of."""
    for clause in _CLAUSE_END.split(_REASONS.split(text[:_MOST_CHARACTERS], maxsplit=1)[0]):
        if _RULED_OUT.search(clause):
            continue
        favoured = _TURNS_DOWN.split(_WHAT_GOES.sub(" ", clause), maxsplit=1)[0]
        if _LABEL_ANYWHERE.search(favoured) or words.telling_terms(favoured):
            return favoured
    return ""


def _by_label(options: Sequence[Option], verdict: str) -> list[Option]:
    labels = _LABEL_ANYWHERE.findall(verdict)
    if any(option.label for option in options):
        return [option for option in options if option.label in labels]
    return [option for place, option in enumerate(options, 1) if str(place) in labels]


def _by_name(options: Sequence[Option], verdict: str) -> list[Option]:
    """Return the options whose names the verdict holds most fully, if it holds enough."""
    telling = set(words.telling_terms(verdict))
    shares = []
    for option in options:
        # The verdict may be the shorter: "Use SQLite" chooses "Embedded SQLite".
        is_shorthand = bool(telling) and telling <= set(words.terms(option.name))
        shares.append(max(_share_in(option, verdict), _MOST_OF_THE_NAME if is_shorthand else 0))
    enough = max([*shares, _MOST_OF_THE_NAME])
    return [option for option, share in zip(options, shares, strict=True) if share >= enough]


def _closest(options: Sequence[Option], verdict: str) -> list[Option]:
    """Find the option that the verdict names.

    Options often differ by one small word, so of equals the likest letter by letter is taken.
    """

    def likeness(option: Option) -> tuple[float, float]:
        return _share_in(option, verdict), fuzz.ratio(option.first_line, verdict)

    closest = max(options, key=likeness)
    if _share_in(closest, verdict) == 1:
        return [closest]
    # The verdict is in other words, so it may mean any option that it touches.
    return [closest, *_touched_by(options, verdict)] if _share_in(closest, verdict) else []


def _touched_by(options: Sequence[Option], verdict: str) -> list[Option]:
    """Return the options that have a good part of their name in the verdict."""
    return [option for option in options if _share_in(option, verdict) >= _PART_OF_THE_NAME]


def _share_in(option: Option, verdict: str) -> float:
    return share_within(frozenset(words.terms(option.name)), frozenset(words.terms(verdict)))


def _items(lines: list[str]) -> Iterator[tuple[int, str, str]]:
    """Yield each item's offset, its first line without the opening mark, and all of its text."""
    for opening in _OPENINGS:
        marks = {offset: mark for offset, line in enumerate(lines) if (mark := opening.match(line))}
        if not marks:
            continue
        if lines[min(marks)].startswith("|"):
            del marks[min(marks)]  # The table's header.
        for start, end in pairwise([*marks, len(lines)]):
            first_line = lines[start][marks[start].end() :].strip()[:_MOST_CHARACTERS]
            yield start, first_line, on_one_line([first_line, *lines[start + 1 : end]])
        return
