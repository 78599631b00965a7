"""Whether a prompt seems to state a rule that is meant to outlast the task, in English or Chinese.

This runs at every prompt, so it searches for plain text: compiling patterns would take longer than
all the rest. A list of phrases is one string, in which `|` parts them.
"""

from collections.abc import Iterator

_READ_CHARACTERS = 800  # At each end of a prompt. The middle of a longer one was pasted.
_PASTED_LINE = (">", "    ", "\t", "#", "//")
_SENTENCE_ENDS = (". ", "! ", "? ", "; ", "。", "！", "？", "；")
_CLAUSE_ENDS = (",", ":", " - ", "—", "(", " and ", " but ", " so ", "，", "：")

# The user says that it lasts, or has said it before.
_LASTING = (
    " from now on | from here on | henceforth | for future reference | as a rule | general rule "
    "| house rule | rule of thumb | our convention | our policy | our rule | the rule is "
    "| by convention | no exceptions | under no circumstances | don't ever | do not ever "
    "|从现在起|从现在开始|从今|今后|以后都|记住|牢记|切记|永远不要|永远别|我们的规范|我们的约定"
)
_SAID_BEFORE = (
    " times do i | times have i | told you to | told you not | told you before | told you never "
    "| already told you | i keep telling "
    "|nd time you|rd time you|th time you"  # After any ordinal but the first.
    "|说过多少|说了多少|跟你说过|和你说过|说了几|说过几"
)
# The sentence says how things are done, or what is not done.
_CUSTOM = (
    " must always | must never | should always | should never | we don't use | we do not use "
    "| we only use | we prefer | i prefer | not allowed to | is banned | are banned | off limits "
    "| not ok | not okay | not acceptable | whenever you | every time you | next time you "
    "|一律|严禁|绝不|绝对不要|千万别|千万不要|我们不用|我们从不|我们只用|我们都用|我们统一"
)
# One of these makes a rule of an order: it reaches into later work, or over the whole project.
_LATER = (
    " going forward | moving forward | in future | in the future | next time | every time "
    "| each time | whenever | anymore | ever | 以后| 往后|下次|每次|每当|任何时候|始终|不要再|别再"
)
_EVERYWHERE = (
    " in this repo| in this project | in this codebase | in our codebase | this team | our team "
    "| around here | anywhere | in any |这个项目|本项目|我们项目|这个仓库|本仓库|团队|我们这"
)
_ORDER = (
    " must | has to | have to | make sure | we use | we don't | we do not | please don't "
    "|必须|都要|都得|不要|不得|不准|不许|禁止|不允许|别用|别再|别改|别直接|都用|只用|要先|记得|统一"
)
_DUTY = " must | has to | have to | needs | need a |必须|都要|都得|不得|不准|不许"
# These tie a sentence to the task at hand.
_THIS_ONCE = (
    " for now | this time | this once | right now | today | temporarily | this task | this pr "
    "| this one | this session | this conversation | until | last time | first time "
    "|这次|本次|暂时|今天|先不|先别|临时"
)
_NO_ORDER = " never mind | remember when | remember me | remember how |记住密码|记住我|记住用户"

# By their place at the opening of a clause.
_LEAD_IN = ("please", "also", "just", "no", "ok", "btw", "we", "you", "should", "must", "to")
_COMMANDING = ("don't ", "dont ", "do not ", "avoid ", "stop ", "only ", "use ", "prefer ", "keep ")
_FORBIDDING = ("禁止", "不准", "不许", "不允许")
_EVERY_ONE = ("every ", "any ", "all new ", "new ", "所有", "任何", "每个", "凡是")
_HEADINGS = ("rule", "new rule", "convention", "going forward", "next time", "in future")
_NO_VERB = ("the", "a", "an", "at", "on", "in", "it", "been", "had", "got", "get", "seen", "heard")


def states_rule(prompt: str) -> bool:
    """Tell whether one of the user's own sentences seems to state a lasting rule."""
    return any(map(_is_rule, _sentences(prompt)))


def _sentences(prompt: str) -> Iterator[str]:
    """Yield the sentences in lower case, without code, quotations and pasted lines."""
    text = "\n".join(prompt.split("```")[::2])
    if len(text) > 2 * _READ_CHARACTERS:
        text = f"{text[:_READ_CHARACTERS]}\n{text[-_READ_CHARACTERS:]}"
    text = text.lower().replace("’", "'").replace("“", '"').replace("”", '"')
    for line in text.splitlines():
        if line.startswith(_PASTED_LINE):
            continue
        for quote in '`"':
            line = " it ".join(line.split(quote)[::2])
        for end in _SENTENCE_ENDS:
            line = line.replace(end, f"{end}\n")
        yield from filter(None, map(str.strip, line.splitlines()))


def _is_rule(sentence: str) -> bool:
    clauses = _clauses(sentence)
    text = f" {' '.join(word for clause in clauses for word in clause)} "
    if _has(text, _SAID_BEFORE):
        return True
    is_question = sentence.endswith(("?", "？", "吗")) and not _has(text, " can you | could you ")
    if is_question or _has(text, _NO_ORDER):
        return False
    if _has(text, _LASTING):
        return True
    if _has(text, _THIS_ONCE):
        return False
    openings = list(map(_opening, clauses))
    if _has(text, _CUSTOM) or any(map(_opens_standing_order, openings)):
        return True
    if any(each.startswith(_EVERY_ONE) for each in openings) and _has(text, _DUTY):
        return True
    if _has(text, _EVERYWHERE) and any(clause[:1] == ["we"] for clause in clauses):
        return True
    is_order = _has(text, _ORDER) or any(each.startswith(_COMMANDING) for each in openings)
    return is_order and (_has(text, _LATER) or _has(text, _EVERYWHERE))


def _has(text: str, phrases: str) -> bool:
    return any(map(text.__contains__, phrases.split("|")))


def _clauses(sentence: str) -> list[list[str]]:
    """Split a sentence into the words of each clause."""
    for end in _CLAUSE_ENDS:
        sentence = sentence.replace(end, "\n")
    return [[word.strip(".!?;)*-") for word in each.split()] for each in sentence.splitlines()]


def _opening(clause: list[str]) -> str:
    """Return a clause from where the verb of an order would stand."""
    for place, word in enumerate(clause):
        if word and word not in _LEAD_IN:
            return " ".join(clause[place:])
    return ""


def _opens_standing_order(opening: str) -> bool:
    """Tell "never push" from "never pushed" and "always fails", which report what happens."""
    if opening in _HEADINGS or opening.startswith(_FORBIDDING):
        return True
    first, verb, *_ = [*opening.split(), "", ""]
    if first == "remember":
        return verb != "to"  # That is a reminder for this task.
    is_inflected = verb.endswith(("s", "ed")) and not verb.endswith(("ss", "eed"))
    is_verb = bool(verb) and not is_inflected and verb not in _NO_VERB
    return first in ("always", "never") and is_verb
