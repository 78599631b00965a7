"""What a word is, for recall, the site's search, similarity and diffs.

A *word* is text as it was typed. A *term* is a word as an index holds it: in lower case, without
accents, and stemmed. `templates/site/search/words.js` is the browser's copy of the rules for terms,
and a test holds the two together.

The prompt hook imports this module, so it compiles each pattern only when that is first needed.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain
from operator import add

# Words that say nothing of a text's subject, and are not indexed. The site hands these three lists
# to the browser.
STOP_WORDS = """
a about after again against all also am an and any are as at be because been before being both but
by can cannot could d did didn do does doesn doing don done each even ever every for from had has
have he her here his how i if in instead into is isn it its just let ll m may me might more most
much must my no nor not now of off on once only or other our out over please rather re s same shall
she should since so some still such t than that the their them then there these they this those
though to too until up us ve very was we were what when whenever where whether which while who why
will with without won wont would yet you your
"""

# The same in Chinese, with the longer first. They are cut out of a sentence, which then falls
# apart where its words end.
CHINESE_STOP_WORDS = """
为什么 是什么 怎么样 怎么办 是不是 有没有 什么 怎么 怎样 如何 哪些 哪个 哪里 是否 我们 你们
这个 那个 这些 那些 一个 一下 已经 还是 然后 可以 的 了 吗 呢 吧 啊 把 我 你
"""

# These are indexed, but count for less in a query. Among a few dozen notes any of them may be
# rare by chance, so the notes alone cannot tell that they suit every subject.
EVERYDAY_WORDS = """
able actually add adopt ago ahead allow almost already although always another answer
anything around ask away back bad begin behind best better between big break bring call careful case
change check choose chose clear come consider continue correct couple current day decide difference
different discuss down due during early easy else end enough everything exactly example explain fail
far feel few find fine finish first fix follow found further get give go good got great guess half
happen hard hello help hi high hold idea important inside introduce keep kind know large last late
later least leave left less like little long look lot low made main make many matter maybe mean mind
miss move need never new next nice nothing ok okay old one open option own part people perhaps pick
place plan point possible pretty probably problem proceed put question quick quite read ready real
really reason recent recommend remove replace right run said say second see seem sense set several
short show simple small something soon sorry sound start step stop stuff suggest sure take talk tell
thank thing think third thought three through time today together took try turn two under understand
update use used using wait want way well went whole work write wrong yeah yes
bug code command error file function issue line method name output project result test type value
warning
使用 采用 计划 方案 添加 增加 加上 引入 需要 问题 继续 现在 时候 这样 那样 这里 那里 没有 不是
不对 不要 应该 可能 知道 看看 试试 谢谢 觉得 开始 完成 修改 更新 支持 代码 文件 函数 命令 错误
结果 测试 运行 功能 项目 决定 选择 一步 一点
"""


# Thai, kana, Han and hangul: scripts in which a space does not reliably end a word.
UNSPACED = (
    "\u0e01-\u0e4e\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff"
    "\U00020000-\U000323af"
)

_WORD = rf"[{UNSPACED}]|[^\W{UNSPACED}]+"
_UNSPACED_RUN = f"([{UNSPACED}]+)"
_LATIN_ACCENT = "(?<=[A-Za-z])[\u0300-\u036f]+"
# `C++`, `C#` and `.NET` would be other words without their signs.
_SIGNED_NAME = r"((?<![A-Za-z0-9])(?:[A-Za-z]\+\+|[A-Za-z]#(?![A-Za-z])|\.[Nn]et\b)|\.NET\b)"
_IDENTIFIER = r"[^\W_]+(?:(?:[-.]|_+|::)[^\W_]+)*"
# Between the parts of `max_age`, `us-east`, `maeSetVar` or `HTTPServer`.
_JOINT = r"[-_]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
# The punctuation that is never part of a word.
_MARKS = b"!\"$%&'()*,/;<=>?@[\\]^`{|}~"
_MARKS_TO_SPACES = bytes.maketrans(_MARKS, b" " * len(_MARKS))
_CHUNKS_CACHED = 100_000  # About 20 MB.
_LONGEST_CACHED = 24  # Bytes. A Chinese sentence is one chunk, and seldom comes twice.

LONGEST_TERM = 64  # Anything longer is a hash or encoded data, which its start identifies.

_STOP_WORDS = frozenset(STOP_WORDS.split())
_EVERYDAY_WORDS = sorted(EVERYDAY_WORDS.split())
_CHINESE_STOP_WORD = "|".join(CHINESE_STOP_WORDS.split())

# Endings that make one English word of another, with the longer first.
DERIVATIONS = (
    "ization", "isation", "ation", "ator", "izer", "iser", "ment", "ence", "ance", "ion", "ate",
    "ize", "ise", "ent", "at", "iz", "is", "ly", "er",
)  # fmt: skip
SHORTEST_ROOT = 5  # Any shorter, and `comment` would be `com`, and `server` would be `serve`.

_compiled = cache(re.compile)


def split_words(text: str) -> list[str]:
    """Return the words as typed. In a script without spaces, each character counts as one."""
    return _compiled(_WORD).findall(text)


def split_losslessly(text: str) -> list[str]:
    """Split into words, runs of white space and other characters, which join to give `text`."""
    return _compiled(rf"{_WORD}|\s+|.").findall(text)


def terms(text: str) -> list[str]:
    """Return the terms of `text` in order, with repeats and without stop words.

    An identifier gives itself and its parts. A script without spaces gives each pair of
    neighbouring characters, since only a dictionary could tell where its words end.
    """
    return list(_each_term(text))


def count_terms(text: str) -> Counter[str]:
    return Counter(_each_term(text))


def telling_terms(text: str) -> list[str]:
    """Return the terms that tell what `text` is about, in order: each once, and no everyday one."""
    return [term for term in dict.fromkeys(terms(text)) if not is_everyday(term)]


def search_words(text: str) -> list[str]:
    """Return the words that terms are made of: whole identifiers, and runs of unspaced script."""
    if text.isascii():
        return _spaced_words(text)
    found: list[str] = []
    text = _compiled(_CHINESE_STOP_WORD).sub(" ", _plain(text))
    for number, piece in enumerate(_compiled(_UNSPACED_RUN).split(text)):
        is_run = number % 2 == 1
        found += [piece] if is_run else _spaced_words(piece)
    return found


def terms_of_word(word: str) -> list[str]:
    """Return the terms of one of `search_words`. An identifier's whole comes first."""
    if is_unspaced(word):
        return list(map(add, word, word[1:])) or [word]
    if not word[0].isalnum() or not word[-1].isalnum():
        return [word.lower()]  # A name with a sign.

    spellings: list[str] = []
    names = word.replace("::", ".").split(".")
    if len(names) > 1:
        spellings.append("".join(filter(str.isalnum, word)))
    for name in names:
        parts = _compiled(_JOINT).split(name)
        if len(parts) > 1:
            spellings.append("".join(parts))
        spellings += parts
    lowered = map(str.lower, spellings)
    return [stem(each)[:LONGEST_TERM] for each in lowered if each not in _STOP_WORDS]


def is_unspaced(word: str) -> bool:
    """Tell whether a word starts in a script that has no spaces, such as Chinese."""
    return not word.isascii() and bool(_compiled(_UNSPACED_RUN).match(word))


def unspaced_characters(text: str) -> str:
    """Return `text` with all but its unspaced scripts taken out."""
    return "" if text.isascii() else "".join(_compiled(_UNSPACED_RUN).findall(text))


@lru_cache(maxsize=1 << 14)
def is_everyday(term: str) -> bool:
    """Tell whether a term suits any subject: a common word, a lone character or a small number."""
    if len(term) == 1 or (len(term) == 2 and term.isdigit()):
        return True
    # Only the words that start with it can have it as their stem. The hook has no time for all.
    start, end = bisect_left(_EVERYDAY_WORDS, term), bisect_left(_EVERYDAY_WORDS, f"{term}~")
    return term in map(stem, _EVERYDAY_WORDS[start:end])


def squeeze(text: str) -> str:
    """Return all of `text` as one term, so that case, spaces and punctuation make no difference."""
    return "".join(filter(str.isalnum, _plain(text))).lower()[:LONGEST_TERM]


def stem(word: str) -> str:
    """Return what the forms of a lower-case English word share: `rotat` for `rotates`."""
    if len(word) <= 3 or not word.isascii() or not word.isalpha():
        return word
    if word.endswith(("s", "ed", "ing")):
        word = _without_inflection(word)
    if word.endswith(DERIVATIONS):
        word = _without_derivation(word)
    if len(word) > 3 and word[-1] == "e":
        word = word[:-1]  # So that `cache` meets `cach(ed)`.
    if len(word) > 3 and word[-1] == word[-2]:
        word = word[:-1]  # So that `runn(ing)` meets `run`.
    return word


def _without_inflection(word: str) -> str:
    if word.endswith(("ies", "ied")) and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith("s") and not word.endswith(("ss", "us")):
        word = word[:-1]
    if not word.endswith(("ing", "ed")):
        return word
    root = word[:-3] if word.endswith("ing") else word[:-2]
    # `string` and `speed` only look inflected.
    is_root = len(root) >= 3 and not set(root).isdisjoint("aeiouy") and root[-1] != "e"
    return root if is_root else word


def _without_derivation(word: str) -> str:
    for ending in DERIVATIONS:
        if word.endswith(ending) and len(word) - len(ending) >= SHORTEST_ROOT:
            return word.removesuffix(ending)
    return word


class _TermsByChunk(dict[bytes, tuple[str, ...]]):
    """Remembers the terms of each piece of text between two spaces. `lru_cache` is slower."""

    def __missing__(self, chunk: bytes) -> tuple[str, ...]:
        if len(self) >= _CHUNKS_CACHED:
            self.clear()
        if chunk.isalpha() and (chunk.islower() or chunk.istitle()):
            # Nearly every chunk is one plain English word, which needs no pattern.
            word = chunk.decode().lower()
            found = [] if word in _STOP_WORDS else [stem(word)[:LONGEST_TERM]]
        else:
            found = [term for word in search_words(chunk.decode()) for term in terms_of_word(word)]
        if len(chunk) > _LONGEST_CACHED:
            return tuple(found)
        return self.setdefault(chunk, tuple(found))


_terms_by_chunk = _TermsByChunk()


def _each_term(text: str) -> Iterator[str]:
    """Yield the terms. This is most of indexing, so no Python code runs for a word seen before."""
    # As bytes, because only those are translated quickly whatever the script.
    spaced = text.encode(errors="replace").translate(_MARKS_TO_SPACES).replace(b". ", b" ")
    return chain.from_iterable(map(_terms_by_chunk.__getitem__, spaced.split()))


def _spaced_words(text: str) -> list[str]:
    found: list[str] = []
    for number, piece in enumerate(_compiled(_SIGNED_NAME).split(text)):
        is_signed = number % 2 == 1
        found += [piece] if is_signed else _compiled(_IDENTIFIER).findall(piece)
    return found


def _plain(text: str) -> str:
    """Remove Latin accents, and replace ligatures and full-width forms."""
    if text.isascii():
        return text
    from unicodedata import normalize

    return normalize("NFC", _compiled(_LATIN_ACCENT).sub("", normalize("NFKD", text)))
