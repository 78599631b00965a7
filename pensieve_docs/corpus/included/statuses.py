"""A document's word for its status, and which of our three statuses that means."""

import re
from typing import NamedTuple

from pensieve_docs.text import lazy_re

# In the order of a record's life.
_WORDS = {
    "draft": (
        "draft", "proposed", "proposal", "pending", "in review", "under review", "review",
        "last call", "on hold", "deferred", "stagnant", "under discussion", "in discussion", "wip",
        "awaiting", "final draft", "postponed", "idea", "undecided", "unapproved", "suspended",
        "parked", "paused", "shelved", "tentative", "submitted", "discussion",
        "under consideration", "needs review", "ready for review",
        "待采纳", "搁置", "已搁置", "暂缓",
        "草案", "草稿", "提议", "已提议", "提案", "拟议", "待定", "待审",
        "待评审", "待确认", "评审中", "讨论中",
    ),
    "active": (
        "accepted", "approved", "active", "final", "living", "adopted", "decided", "agreed",
        "implemented", "amended",
        "已采纳", "采纳", "已接受", "接受", "已批准", "已通过", "已采用",
        "已决定", "已确认", "已实施", "已生效", "生效", "通过", "已实现", "已落地",
        "已採納", "已通過",
    ),
    "archived": (
        "superseded", "superceded", "replaced", "deprecated", "rejected", "declined", "withdrawn",
        "obsolete", "obsoleted", "abandoned", "retired", "reverted", "archived", "cancelled",
        "canceled", "dropped", "outdated", "out of date", "invalid", "invalidated", "inactive",
        "void", "expired", "revoked", "rescinded", "repealed", "reversed", "overturned",
        "discarded", "discontinued", "denied", "refused", "unaccepted",
        "disapproved", "dismissed", "vetoed", "overruled", "overridden", "retracted", "annulled",
        "scrapped", "rolled back", "sunsetted", "defunct", "moot", "historical",
        "subsumed",
        "失效", "已失效", "无效", "作废", "废止", "过时", "已过期", "已取消", "已放弃",
        "驳回", "已驳回", "已停用", "被拒绝", "被否决",
        "拒绝", "否决", "弃用", "已廢棄", "已棄用", "已拒絕",
        "已废弃", "废弃", "已弃用", "已废止", "已作废", "已拒绝", "已否决",
        "已撤回", "已撤销", "已取代", "已被取代",
        "被取代", "已替代", "已被替代", "已被推翻", "已过时", "已归档",
    ),
}  # fmt: skip
_STATUS_OF_WORD = {word: status for status, words in _WORDS.items() for word in words}
_ANY_WORD = "|".join(sorted(_STATUS_OF_WORD, key=len, reverse=True)).replace(" ", "[-_ ]")
_WORD = lazy_re.compile(rf"(?:{_ANY_WORD})(?![a-z])", re.IGNORECASE)
_CHOICES = lazy_re.compile(
    rf"({_ANY_WORD})(?: ?[|/] ?| or |, (?=(?:{_ANY_WORD}), ))({_ANY_WORD})", re.IGNORECASE
)
# What a record that holds is said to be, besides its status.
_IN_FORCE = (
    r"valid|current|relevant|applicable|appl(?:y|ies)|accurate|binding|followed|used|maintained"
    r"|in (?:use|force|effect)|up[- ]to[- ]date|holds|pursued|chosen|selected|needed"
    r"|planned|proceeding|pass(?:ed)?"
    r"|有效|适用|適用|使用|采用|採用|採納|维护|批准|实施|执行"
)
_NEGATED = lazy_re.compile(
    r"(?:no[- _]longer|not[- _]yet|not|never|(?:will not|won['’]?t)(?: be)?"
    r"|已?不再|[尚暂还仍][未不]|[未不]|没有)[-*_ 被获予]*"
    rf"(?P<word>{_ANY_WORD}|{_IN_FORCE}|do|fix|implement)(?![a-z])(?: yet\b)?",
    re.IGNORECASE,
)
# What may stand before the telling word of a labelled status: "was", "formally", "proposal".
_LEAD_IN = lazy_re.compile(
    r"(?:(?:is|was|has been|does|did|now|proposal|decision|"
    r"(?:formal|official|ful|complete|effective|current)ly) ){1,3}",
    re.IGNORECASE,
)
_FOR_NOW = lazy_re.compile(r"(?i)yet|[尚暂还仍]|^not.(?:final|decided|implemented)|未(?:实|生效)")
_REPLACED_BY = lazy_re.compile(
    r"已?经?[被由](?:\[[^\[\]]{0,300}\]|[^，。；\[]){1,300}?(?:取代|替代|推翻)"
)
# "Rejected by the board" is a status, and "Rejected options are below" is not.
_AFTER_A_VERDICT = lazy_re.compile(
    r"[*_ ]*(?:$|[^\w* ]|[\d于]|(?:by|with|in|on|as of|since|because|due|and)\b)", re.IGNORECASE
)
_PARTLY = lazy_re.compile(
    r"(?:partly|partially) (?:super[sc]eded|replaced|deprecated)|已?部分已?被?(?:取代|替代|废弃)?",
    re.I,
)
_STRUCK_OUT = lazy_re.compile(r"~~[^~]*~~|- \[ \].*")
_DECORATION = lazy_re.compile(r"(?::\w+:|\[x\]|<[^<>]*>|[\W\d_])*", re.IGNORECASE)
# What parts the steps of a history. An arrow in brackets belongs to a remark.
_THEN = lazy_re.compile(
    r"(?:→|->|=>)(?![^(（]{0,200}[)）])|[,;] ?(?:but |and )?(?:then|now|later)\b"
    r"|(?<=\d),(?= ?(?:accepted|approved|rejected))"
    rf"|(?:[,;(—–]| - |\bbut\b) ?(?:now |later |since )?(?=(?:{'|'.join(_WORDS['archived'])})"
    r"(?:\)?\.?$| (?:in|on|since) v?\d| 20\d\d))"
    rf"|(?:[,;(，；（—–]| - |\bbut\b|但)(?= ?(?:no longer |已?不再)(?:{_IN_FORCE})(?! ?\w))",
    re.IGNORECASE,
)
# Only words for a document: a page may well say "This option is deprecated".
_ITSELF = (
    r"this (?:(?:[\w-]+ ){0,2}?(?:adr|decision|record|doc|document|page|design|spec|specification"
    r"|proposal|plan|rfc|guide|note|memo|article|runbook|policy|approach|architecture"
    r"|strategy|roadmap) )?"
    r"(?:(?:is|was|has (?:now |since )?been)(?: (?:now|since|later|fully|entirely|completely))?\W*"
    r"|(?=no longer))"
    r"|[本此该] ?[篇份]?(?:adr|决策|决定|文档|文|记录|方案|设计|页面|页|提案|规范){1,2}\W*"
)
_SUBJECT = lazy_re.compile(
    rf"(?:(?:note|warning|caution|important|update|注意|警告)\W*)?(?:{_ITSELF})?", re.IGNORECASE
)
# From the start of a clause, so not "The cache in this design was replaced".
_ABOUT_ITSELF = lazy_re.compile(
    r"(?:^|[^\w\s])[\s_]{0,9}(?:but )?(?!this (?:is|was|has|no)\b)"
    rf"((?:{_ITSELF})(?:[^.。；;]|\.\S){{1,400}})",
    re.IGNORECASE,
)
_LINK = lazy_re.compile(r"\[[^\[\]]{0,300}\]\([^()]{0,500}\)")  # Its words are about another page.
_LONGEST_BANNER = 2000
_PARTIAL = lazy_re.compile(
    r"\b(?:partly|partial(?:ly)?|in part|parts? of|sections?|portions?|only|except)\b"
    r"|部分|仅|其余|中的|第.{1,6}[节条点]|§",
    re.IGNORECASE,
)
# "Kept for reference only" and "see the last section" do not limit what was replaced.
_NO_LIMIT = lazy_re.compile(
    r"\b(?:only )?(?:kept|retained|preserved|see|for (?:history|historical|reference))\b[^.,;)]*"
    r"|仅(?:[作供留]|用[于作]|保留)[^，。；）]*|[详参]见[^，。；）]*",
    re.IGNORECASE,
)


class StatedStatus(NamedTuple):
    meaning: str = ""  # Draft, active or archived. Empty if the word is none that we know.
    word: str = ""

    @property
    def stage(self) -> int:
        """Higher for a status that comes later in a record's life."""
        return ["", *_WORDS].index(self.meaning)


def read_status(typed: str) -> StatedStatus:
    """Return the status that `typed` opens with.

    Of a history, as in "draft → accepted", the last.
    """
    text = re.sub(r"\b(is|was|does|did)n['’]t", r"\1 not", _STRUCK_OUT.sub("", typed), flags=re.I)
    if is_unfilled(text):
        return StatedStatus()
    for step in reversed(_THEN.split(text)):
        step = _undecorated(step)
        if (lead_in := _LEAD_IN.match(step)) and _is_telling(step[lead_in.end() :]):
            step = step[lead_in.end() :]
        if partly := _PARTLY.match(step):
            return StatedStatus("active", partly[0])
        if negated := _NEGATED.match(step):
            return StatedStatus(_meaning_of_negation(negated), negated[0])
        if (replaced := _REPLACED_BY.match(step)) and not is_partial(_LINK.sub("", replaced[0])):
            return StatedStatus("archived", "已被取代")
        if word := _WORD.match(step):
            meaning = _meaning_of(word[0])
            if meaning == "archived" and _is_limited(step[word.end() :]):
                return StatedStatus("active", f"{word[0]} in part")
            return StatedStatus(meaning, word[0])
    text = _undecorated(text).strip("*_ ")
    is_one_word = text.isalpha() and text.lower() not in ("tbd", "none", "todo")
    return StatedStatus(word=text if is_one_word else "")


def read_verdict(line: str) -> StatedStatus:
    """Return the status in a line that has no label, if it is plainly about the record itself."""
    text = _undecorated(line)
    word = _NEGATED.match(text) or _REPLACED_BY.match(text) or _WORD.match(text)
    return (
        read_status(line) if word and _AFTER_A_VERDICT.match(text, word.end()) else StatedStatus()
    )


def read_banner(text: str) -> StatedStatus:
    """Read an opening remark that retires a document: "> Deprecated", "This page is obsolete"."""
    text = text[:_LONGEST_BANNER]
    quoted = [text] if text.startswith(">") else []
    for remark in (*quoted, *_ABOUT_ITSELF.findall(text)):
        status = read_verdict(remark)
        if status.meaning == "archived" and not is_partial(_LINK.sub("", remark)):
            return status
    return StatedStatus()


def is_unfilled(text: str) -> bool:
    """Return whether it is still a form's list of choices. "已采纳 / Accepted" is a translation."""
    choices = _CHOICES.search(text)
    if not choices:
        return False
    first, second = map(_meaning_of, choices.groups())
    return first != second


def is_partial(text: str) -> bool:
    """Return whether `text` speaks of only a part of a record."""
    return bool(_PARTIAL.search(text) and _PARTIAL.search(_NO_LIMIT.sub("", text)))


def _meaning_of(word: str) -> str:
    return _STATUS_OF_WORD.get(re.sub("[-_]", " ", word.lower()), "")


def _meaning_of_negation(negated: re.Match[str]) -> str:
    meaning = _meaning_of(negated["word"])
    if meaning in ("archived", "draft"):  # "Not deprecated", or "no longer pending".
        return "active" if meaning == "archived" else ""
    return "draft" if _FOR_NOW.search(negated[0]) else "archived"


def _is_telling(text: str) -> bool:
    return bool(_PARTLY.match(text) or _NEGATED.match(text) or _WORD.match(text))


def _is_limited(rest: str) -> bool:
    return bool(re.match(r"\W*(?:in part|partly|partially)", rest, re.IGNORECASE))


def _undecorated(text: str) -> str:
    """Return `text` without its opening emoji, emphasis, date and "This ADR is"."""
    for opening in (_DECORATION, _SUBJECT):
        if match := opening.match(text):
            text = text[match.end() :]
    return text
