"""The further evidence that a manual must give before a line counts as being about our code.

Our own notes and agents' instruction files are written about this repository. Any other included
document may as well speak of its reader's project, which has a `src/index.ts` and a `user_config`
too. That we once had one of the same name is then a coincidence.
"""

import posixpath
import re
from collections.abc import Iterable

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.included import families
from pensieve_docs.staleness import file_kinds
from pensieve_docs.staleness.codebase import Codebase
from pensieve_docs.staleness.mentioned_names import Mentions, Name, NameKind, is_code_shaped
from pensieve_docs.staleness.source_file import SourceFile

# The other kinds come with something that must match too: an owner, a file, a program or a value.
_LONE_KINDS = (NameKind.IDENTIFIER, NameKind.WORD, NameKind.SETTING)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_DISTINCTIVE_WORDS = 3
_TYPE_NAME = re.compile(r"(?:[A-Z][a-z0-9]+){2}")
# The service that issues a credential names it, and its library goes on reading it.
_CREDENTIAL = re.compile(r"(?i)[_-](?:key|token|secret)$")


def is_manual(note: Note) -> bool:
    """Tell whether it is an included document, other than agents' instructions or our notes."""
    if not note.included or "/.pensieve/" in f"/{note.path}":
        return False
    return families.family_at(note.path) is not families.INSTRUCTIONS


def places_path(note: Note, text: str, typed: str, path: str) -> bool:
    """Tell whether a manual gives every folder of `path`, or lies in it. A name alone won't do."""
    folders = posixpath.dirname(path).split("/")
    if folders == [""]:
        return typed.startswith("../")
    known = f"{note.path} {text}"
    return all(re.search(rf"(?<![\w-]){re.escape(folder)}[/\\]", known) for folder in folders)


def telling_mentions(mentioned: Mentions) -> Mentions:
    """Leave out the names that are too plain to count in a manual, whatever the code once had."""
    kept = dict(mentioned)
    for note in filter(is_manual, mentioned):
        kept[note] = [each for each in mentioned[note] if _is_telling(each.name)]
    return kept


def _is_telling(name: Name) -> bool:
    return name.kind not in _LONE_KINDS or is_code_shaped(name.text) or _is_distinctive(name.text)


def means_our_name(
    codebase: Codebase, note: Note, lines: Iterable[int], name: Name, path: str, commit: str | None
) -> bool:
    """Tell whether a manual's `lines` mean the name that `commit` took out of `path`."""
    if name.kind not in _LONE_KINDS:
        return True
    in_code = note.lines_in_code()
    if file_kinds.is_test(path) or all(line in in_code for line in lines):
        return False
    if _is_distinctive(name.text):
        return True
    before = codebase.read_at(f"{commit}^" if commit else codebase.head, path)
    return is_code_shaped(name.text) and SourceFile(path, before).declares(name.text)


def _is_distinctive(text: str) -> bool:
    if _TYPE_NAME.fullmatch(text):
        return True
    return len(_WORD.findall(text)) >= _DISTINCTIVE_WORDS and not _CREDENTIAL.search(text)
