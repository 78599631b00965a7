"""Replacement lines for pipelines that send agents to the bash tool's scripts and folders."""

import re
from collections.abc import Iterable

from pensieve_docs.schema import SCHEMA
from pensieve_docs.tools.shared.launcher import PLAIN

# What a path mentions, and the command that does that job now. The first match wins.
_COMMANDS = {
    "self-improve|references|decisions|maxims|pipelines|knowledge": "self-improve",
    "doctor|frontmatter|scan|graph": "doctor",
    "migrate": "migrate",
    "upgrade": "upgrade",
    "refine": "refine",
    "instructions|memory": "sync-instructions",
    "init": "init",
    "maintain|state": "status",  # Each write now refreshes state.md by itself.
}
_TAKES_THE_SAME_FLAGS = re.compile(r"/(?:run-(?:doctor|migrate)|sync-instructions)\.sh")
# The bash tool's references/ told how to write each type of note. This prints our skeleton of one.
_SKELETON = f"{PLAIN} self-improve --from-diff --type TYPE"

_REFERENCE = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, SCHEMA.legacy.script_references))})")
_GAP = r"(?: +| *\\\r?\n[ \t]*)"
_VALUE = r"""(?:"[^"\n]*"|'[^'\n]*'|[^\s`|;&\\-][^\s`|;&]*)"""
_FLAGS = re.compile(rf"(?:{_GAP}--\w[\w-]*(?:[ =]{_VALUE})?)*")
_WORD = re.compile(
    r"""(?:\b(?:bash|sh|zsh|python3?|export|cd|cat) +)?(?P<path>(?:[\w$~{}<>"'./=-]|:-)+)""",
    re.ASCII,
)
_BARE_PAGE = re.compile(r"(?<=`)_?(?:self-improve|doctor|migrate|upgrade|refine|init)\.md(?=`)")
_OLD_FOLDER = rf"(?<![\w/.~-])(?:\./)?(?:{'|'.join(map(re.escape, SCHEMA.legacy.folders))})/"
_SHIPPED_NOTE = r"<SYSTEM_SKILL_ROOT>/(?=knowledge/[\w-]+/content\.md)"

# "Read PAGE and execute its Phase 1", once PAGE has become our help, which has no phases.
_FOLLOWS_THE_HELP = re.compile(
    rf"""(?:(?P<english>(?:read|open|follow|see)\ )|(?:读取|阅读|先读|参考|按照?)\ ?)
    `?(?P<command>{PLAIN}\ [\w-]+)\ --help`?
    (?=[^.。;；\r\n]{{0,60}}?(?:\b(?:execute|follow|perform|phase)\b|执行|阶段|步骤))
    (?:[^.。;；\r\n]|\.(?=\S))*""",
    re.IGNORECASE | re.VERBOSE,
)


def modernised(text: str, folder: str, moved: Iterable[str]) -> str:
    """Put our commands in place of the scripts, and point the `moved` folders into `folder`."""
    old_places = rf"{_OLD_FOLDER}(?=(?:{'|'.join(moved)})\b)|{_SHIPPED_NOTE}"
    text = re.sub(old_places, lambda _: folder, text)
    replaced = _with_our_commands(text)
    if replaced == text:
        return text
    return _FOLLOWS_THE_HELP.sub(_instruction_to_run, replaced)


def _with_our_commands(text: str) -> str:
    pieces, done = [], 0
    command_of_file = {}
    for word in _WORD.finditer(text):
        path = word["path"]
        if word.start() < done or not _REFERENCE.search(path):
            continue
        start, end = _span(word)
        command = _command(path)
        command_of_file[text[start:end].rpartition("/")[2]] = command
        flags = _FLAGS.match(text, end)
        if flags and not _TAKES_THE_SAME_FLAGS.search(path):
            end = flags.end()
        pieces += [text[done:start], command]
        done = end
    text = "".join([*pieces, text[done:]])
    # A later step often names such a page again, without its folder.
    return _BARE_PAGE.sub(lambda page: command_of_file.get(page[0], page[0]), text)


def _instruction_to_run(sentence: re.Match[str]) -> str:
    command = sentence["command"]
    if not sentence["english"]:
        return f"运行 `{command}`（用法见 `{command} --help`）"
    verb = "Run" if sentence["english"][0].isupper() else "run"
    return f"{verb} `{command}` (`{command} --help` shows how)"


def _span(word: re.Match[str]) -> tuple[int, int]:
    """Return a word's span, less a full stop or lone quote of the sentence around it."""
    text = word[0].rstrip(".")
    lone_quotes = "".join(quote for quote in "\"'" if text.count(quote) % 2)
    start = len(text) - len(text.lstrip(lone_quotes))
    end = len(text.rstrip(f"{lone_quotes}."))
    return word.start() + start, word.start() + end


def _command(path: str) -> str:
    """Return the command that does a script's job, or that tells what a page told."""
    inside_tool = _REFERENCE.split(path)[-1]
    if inside_tool.lstrip("/").startswith("references"):
        return _SKELETON
    for words, name in _COMMANDS.items():
        if re.search(words, inside_tool):
            is_script = re.search(r"\.(?:sh|py)\b", inside_tool)
            return f"{PLAIN} {name}" if is_script else f"{PLAIN} {name} --help"
    return f"{PLAIN} --help"
