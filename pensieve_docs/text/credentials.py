"""Finding credentials by the shape of their values, and masking them."""

import hashlib
import re
from binascii import a2b_base64
from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import NamedTuple

from msgspec import Struct

from pensieve_docs.schema import SCHEMA
from pensieve_docs.text import lazy_re

MASK = "•"


class Credential(Struct, frozen=True, array_like=True):
    kind: str
    line: int
    fingerprint: str  # Tells two credentials apart without holding either.


class _Format(NamedTuple):
    kind: str
    hints: tuple[str, ...]  # A substring test is far cheaper than the pattern, so it goes first.
    pattern: str
    confirm: Callable[[str], bool] = bool


def _is_login(encoded: str) -> bool:
    """Tell whether it is a name and a password, and not a word or the usual example."""
    password = _LOGIN.fullmatch(a2b_base64(encoded).decode(errors="replace"))
    return bool(password and not _PLACEHOLDER.search(password[0]))


# `\b` would fail next to Chinese and to the `_` of emphasis, which are word characters to `re`.
_START, _END = r"(?<![A-Za-z0-9])", r"(?![A-Za-z0-9])"
_MIXED = r"(?=[\w+/-]{0,99}\d)(?=[\w+/-]{0,99}[a-z])(?=[\w+/-]{0,99}[A-Z])"
_NOT_WORDS = r"(?=[\w-]{0,99}?\w{16})"  # Unlike `sk-hynix-HBM3E-bandwidth-and-timing-notes`.
_GAP = r"(?>(?:[\s>]|\\n)*)"  # Between the lines of a key: also in a quote, or in JSON.
_NAME = (
    r"(?:api|secret|access|account|app|private)[_ -]?key|passw(?:or)?d"
    r"|secret(?<!:secret)"  # In an ARN, what follows is a name.
    r"|token(?<![a-z]token)(?<!next.token)(?<!page.token)|(?:access|auth|api|refresh)token"
)
_RANDOM = (
    rf"{_MIXED}[\w+/-]{{24,}}+(?!\(|\.\.\.|…)=*"  # Not a call, or a value cut short.
    r"|(?=\d{0,99}[a-f])[a-f0-9]{32,}+(?![\w-])"
    r"|(?:SG|ya29)\.[\w.-]{40,}"
)
_LABELLED = "key or password"
_SHAPES = (
    _Format("AWS access key", ("akia", "asia"), rf"{_START}((?:AKIA|ASIA)[A-Z0-9]{{16}}){_END}"),
    _Format("Alibaba Cloud key", ("ltai",), rf"{_START}(LTAI[A-Za-z0-9]{{12,20}}){_END}"),
    _Format("Tencent Cloud key", ("akid",), rf"{_START}(AKID[A-Za-z0-9]{{32}}){_END}"),
    _Format("Google API key", ("aiza",), rf"{_START}(AIza[\w-]{{35}})"),
    _Format(
        "GitHub token",
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
        rf"{_START}(gh[pousr]_[A-Za-z0-9]{{36,}}|github_pat_\w{{40,}})",
    ),
    _Format(
        "GitLab token",
        ("glpat-",),
        rf"{_START}(glpat-(?:(?=[\w-]{{0,19}}[A-Z])|{_NOT_WORDS})[\w-]{{20,}})",
    ),
    _Format("Slack token", ("xox",), rf"{_START}(xox[abeprs]-\d[A-Za-z0-9-]{{16,}})"),
    _Format("Slack webhook", ("hooks.slack",), r"hooks\.slack\.com/services/(T\w+/B\w+/\w{20,})"),
    _Format("Stripe key", ("k_live_",), rf"{_START}([sr]k_live_[A-Za-z0-9]{{20,}})"),
    _Format(
        "API key",
        ("sk-",),
        rf"(sk-(?<![A-Za-z0-9-]sk-)(?:{_MIXED}{_NOT_WORDS}[\w-]{{32,}}|[a-f0-9]{{32,}}))",
    ),
    _Format("npm token", ("npm_",), rf"{_START}(npm_[A-Za-z0-9]{{36,}})"),
    _Format("PyPI token", ("pypi-",), rf"{_START}(pypi-AgE[\w-]{{50,}})"),
    _Format("Hugging Face token", ("hf_",), rf"{_START}(hf_[A-Za-z0-9]{{34,}})"),
    _Format(
        "JSON web token",
        ("eyj",),
        # One try for each word, or `_eyJ_eyJ…` would take quadratic time.
        rf"(?<![\w-])(?>[\w-]*?{_START}(?=eyJ))(eyJ[\w-]{{8,}}\.eyJ[\w-]{{8,}}\.[\w-]{{16,}})",
    ),
    _Format(
        "private key",
        ("private key",),
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----(?:\s*[A-Z][\w-]+: .{1,80}$){0,3}"
        rf"{_GAP}((?:[A-Za-z0-9+/=]{{16,}}+{_GAP})+[A-Za-z0-9+/=]*)",
    ),
    _Format(
        "password in a URL",
        ("://",),
        # In JSON, a quote or the `\n` of a line end also ends the URL.
        r'://[^\s:/@"\\]{0,64}:(?=[^\s/@]{0,127}[\d!#%^&+])(?![$<{\[%])([^\s/@"\\]{8,128})@[\w\[]',
    ),
    _Format(
        "HTTP Basic login",
        ("basic ",),
        r"(?:[Bb]asic|BASIC) ((?:[A-Za-z0-9+/]{4}){2,}(?:[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]=)?)"
        r"(?![\w+/=])",
        _is_login,
    ),
    _Format(
        _LABELLED,
        ("key", "secret", "token", "passw", "bearer"),
        rf"(?i:(?=[abprst])(?:(?:{_NAME})[\"'`* \t]{{0,12}}+[:=：][\"'`* \t]{{0,12}}+|bearer ))"
        rf"({_RANDOM})",
    ),
)
# In any mix of cases, "your" would turn up by chance in a long key.
_PLACEHOLDER = lazy_re.compile(
    r"[Yy]our|YOUR|(?i:xample|placeholder|redacted|changeme|x{6})|\*{4}|•"
    r"|(?:^|[_-])(?:[Ff]ake|FAKE|[Dd]ummy|DUMMY)"
)
_LOGIN = lazy_re.compile(r"[ -9;-~]*:(?!(?i:pass|password|secret|token|open sesame)$)[ -~]*")
_HINTS = [(hint, shape) for shape in _SHAPES for hint in shape.hints]
_ESCAPE = lazy_re.compile(r"\\(?=[-_.+=/])")  # As in Markdown's `ghp\_` and JSON's `\/`.

_ALGORITHM = lazy_re.compile(
    r"(?i:pbkdf2|hkdf|hmac|argon2(?:id|i|d)?|[bs]crypt|x?chacha20|poly1305|ecdsa|ecdhe?|rsassa|oaep"
    r"|(?:sha|aes|rsa|pkcs|mgf|blake|secp|curve)[-_]?\d+|ed25519)|AES|RSA|GCM|CBC|ECB|TLS"
)
_RESOURCE_WORD = lazy_re.compile(
    r"(?i)prod|stag|dev|test|db|database|tls|cert|cred|key|token|passw"
)
_KEY_FILE = lazy_re.compile(
    r"\.(?:pem|key|json|p8|p12|pfx|jks|crt|der|gpg|asc|ppk|pub|txt|ya?ml|env)\b"
)
_UUID_IN_A_PATH = lazy_re.compile(r"/[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}(?=/)")
_PRONOUNCEABLE = lazy_re.compile(r"(?=[a-z]*[aeiouy])(?![a-z]*[^aeiouy]{5})[a-z]{3,}")
# What tells a name from random text, which changes its case sooner and has fewer vowels.
_LETTERS_PER_WORD = 3.5
_SHARE_IN_WORDS = 0.8
_SHARE_OF_VOWELS = 0.27
_UNLIKE_A_NAME = lazy_re.compile(r"[a-z][A-Z]{2}[a-z]|[a-z][A-Z]{7}|q(?![ul])[a-z]")

# In code, a value of any shape may be a secret. Only its name tells.
_SECRET_WORD = lazy_re.compile(
    r".*(?:passw(?:or)?d|passphrase|passcode|secret|token|credential|apikey|privkey)s?"
    r"|(?:db|admin|user|root)?(?:pass|pwd?)|keys?|pin|psk|pat|otp|salt|pepper|seed|hmac|auth"
    r"|creds?|bearer|authorization|cookie|signature|dsn|webhook|mnemonic"
)
_WORD_OF_NAME = lazy_re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_AMOUNT_WORDS = frozenset({"max", "min", "num", "per", "tokens", "keys"})
_NUMBER = lazy_re.compile(r"-?\d[\d_.]*")
# A number, perhaps with a unit; a version; or one short word.
_PLAIN_VALUE = lazy_re.compile(
    r"""(["']?)(?:[-v]?\d[\d_.]{0,11}[a-zA-Z]{0,3}|[A-Z]?[a-z]{0,10}|[A-Z]{1,8})\1"""
)
_NO_VALUE = lazy_re.compile(r"""true|false|none|null|nil|""|''|[{\[]?""", re.IGNORECASE)
_LOGIN_IN_VALUE = lazy_re.compile(
    r"""://[^\s:/@]{0,64}:([^\s/@]{1,128})@"""
    r"""|[;?& ](?:password|pwd|token|key|secret)=([^\s;&"'`(),]+)""",
    re.IGNORECASE,
)
_QUOTED = lazy_re.compile(
    r"""(\"\"\"|\'\'\'|`)(?s:.{0,4000}?)\1|(["'])(?>(?:\\.|(?!\2).){0,4000})\2"""
)
_NAMED_VALUE = lazy_re.compile(
    r"""(?<![\w.-])(?P<name>[\w.-]{1,100}+)(?=(?P<operator>["'\]]{0,2}
    (?:[ \t]*+:?[ \t]*+[&\w.\[\]<>']{1,40}(?:[ ]str)?(?=[ \t]+=))?   # A type.
    (?:[ \t]*+(?:[=:,(]|=>|:=|[!=]==?|\?=)\s{0,40}+(?![=>])|[ \t]++(?=["'\d]))))""",
    re.VERBOSE,
)
_BARE_VALUE = lazy_re.compile(r"[^\s(\"']+(?:\s+#.*|\s*)")  # As in YAML, INI and .env files.
_LONGEST_VALUE = 400


def mask(text: str) -> str:
    return find_and_mask(text)[0]


def may_be_secret(name: str, value: str) -> bool:
    """Tell whether code that gives `name` the literal `value` may be setting a secret."""
    if _NO_VALUE.fullmatch(value):
        return False
    words = [word.lower() for word in _WORD_OF_NAME.findall(name)]
    if _NUMBER.fullmatch(value):  # A PIN is secret, unlike TOKEN_TTL and MAX_TOKENS.
        words = words[-1:] if _AMOUNT_WORDS.isdisjoint(words) else []
    return any(map(_SECRET_WORD.fullmatch, words)) or bool(_LOGIN_IN_VALUE.search(value))


def may_quote(name: str, value: str) -> bool:
    """Tell whether the value is too plain to be a secret, which may have an innocent name."""
    return bool(_PLAIN_VALUE.fullmatch(value)) and not may_be_secret(name, value)


def mask_code(text: str) -> str:
    """Mask credentials in a file that is no note, and each value that may be a secret.

    It errs towards masking: nobody wrote the code to be quoted, and a mask here blocks nothing.
    """
    characters = list(text := find_and_mask(text, names_too=True)[0])
    for start, end in _secret_values(text):
        characters[start:end] = re.sub(r"\S", MASK, text[start:end])
    return "".join(characters)


def _secret_values(code: str) -> Iterator[tuple[int, int]]:
    for login in _LOGIN_IN_VALUE.finditer(code):
        yield login.span(login.lastindex or 0)
    for named in _NAMED_VALUE.finditer(code):
        start = named.end("operator")
        rest = code[start : start + _LONGEST_VALUE].partition("\n")[0]
        if not may_be_secret(named["name"], rest.rstrip(",; \r")):
            continue
        if quoted := _QUOTED.match(code, start):
            yield quoted.span()
        elif _BARE_VALUE.fullmatch(rest) and not named["operator"].rstrip().endswith((",", "(")):
            yield start, start + len(rest)
        else:  # An expression, such as a call with a default.
            for quoted in _QUOTED.finditer(code, start, start + len(rest)):
                yield quoted.span()


def find_and_mask(text: str, *, names_too: bool = False) -> tuple[str, tuple[Credential, ...]]:
    """Mask each credential character for character, so that lines and columns still hold.

    `names_too` also takes a path or another name that stands where a secret might.
    """
    pieces: list[str] = []
    found: list[Credential] = []
    done, line = 0, 1
    for start, end, kind in sorted(_spans(text)):
        if start < done or (kind == _LABELLED and not names_too and _is_a_name(text, start, end)):
            continue
        value = text[start:end]
        line += text.count("\n", done, start)
        fingerprint = hashlib.sha256(value.encode(errors="replace")).hexdigest()[:4]
        found.append(Credential(kind, line, fingerprint))
        pieces += text[done:start], re.sub(r"[^\s>]", MASK, value)
        done, line = end, line + value.count("\n")
    return "".join([*pieces, text[done:]]), tuple(found)


def _spans(text: str) -> Iterator[tuple[int, int, str]]:
    """Yield each credential's span and kind. The search ignores escapes, so they hide nothing."""
    if "\\" not in text:
        yield from _plain_spans(text)
        return
    # Where each backslash would be once those before it are gone.
    escapes = [match.start() - earlier for earlier, match in enumerate(_ESCAPE.finditer(text))]
    for start, end, kind in _plain_spans(_ESCAPE.sub("", text)):
        yield start + bisect_left(escapes, start), end + bisect_left(escapes, end), kind


def _plain_spans(text: str) -> Iterator[tuple[int, int, str]]:
    lowered = text.lower()
    may_allow = SCHEMA.allow_secret in text
    likely_shapes = {shape for hint, shape in _HINTS if hint in lowered}
    for kind, _, pattern, confirm in likely_shapes:
        for match in re.finditer(pattern, text, re.ASCII | re.MULTILINE):
            if _PLACEHOLDER.search(match[1]) or (may_allow and _is_allowed(text, match.start())):
                continue
            if confirm(match[1]):
                yield *match.span(1), kind


def _is_a_name(text: str, start: int, end: int) -> bool:
    """Tell whether a labelled value names a file, a stored secret or an algorithm.

    Words alone do not show it, since people make passwords of words.
    """
    value = _UUID_IN_A_PATH.sub("", text[start:end].replace("\\", ""))
    label = text[max(start - 40, 0) : start]
    is_resource = (
        re.search(r"(?<!\w)secret\W+$", label, re.IGNORECASE)
        and re.search("[-_]", value)
        and _RESOURCE_WORD.search(value)
    )
    is_path = "/" in value or _KEY_FILE.match(text, end)
    if not (is_path or is_resource or _ALGORITHM.search(value)) or re.search("[+=]", value):
        return False
    words = _WORD_OF_NAME.findall(_ALGORITHM.sub("/name/", value))
    letters = "".join(words).lower()
    in_words = sum(len(word) for word in words if _PRONOUNCEABLE.fullmatch(word.lower()))
    return (
        len(letters) >= _LETTERS_PER_WORD * len(words)
        and in_words >= _SHARE_IN_WORDS * len(letters)
        and sum(map(letters.count, "aeiouy")) >= _SHARE_OF_VOWELS * len(letters)
        and not _UNLIKE_A_NAME.search(_ALGORITHM.sub("/", value))
    )


def _is_allowed(text: str, position: int) -> bool:
    """Tell whether the line at `position` has the comment that allows a credential."""
    line_start, line_end = text.rfind("\n", 0, position) + 1, text.find("\n", position)
    if line_end < 0:
        line_end = len(text)
    return SCHEMA.allow_secret in text[line_start:line_end]
