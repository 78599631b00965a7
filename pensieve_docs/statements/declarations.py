"""Code in a fence that claims to be the project's own: an outline of it, or an import from it."""

import posixpath
import re
from collections.abc import Collection, Iterator

from pensieve_docs.statements.instruction_text import Fence, Instructions, Untrue, is_placeholder
from pensieve_docs.statements.present_files import PresentFiles

_SCRIPTS = (".ts", ".tsx", ".js", ".jsx", ".mjs")
_EXTENSIONS = {
    **dict.fromkeys(("ts", "tsx", "typescript", "js", "jsx", "javascript"), _SCRIPTS),
    **dict.fromkeys(("py", "python"), (".py", ".pyi")),
    **dict.fromkeys(("rs", "rust"), (".rs",)),
    "go": (".go",),
}
_DECLARATION = (
    r"(?:export |pub(?:\(crate\))? )?(?:default |abstract |async )*"
    r"(?:(function|fn|func|def)|interface|type|class|enum|struct|trait|(?<=export )const) (\w+)"
)
_OPENS_BODY = re.compile(r"[{:]\s*(?:(?://|#).*)?$")
_NAMED_IMPORT = re.compile(r"import (?:type )?\{([^}]*)\} from [\"'](\.[^\"']*)[\"']")
_PYTHON_IMPORT = re.compile(r"from (\w+(?:\.\w+)+) import ([\w, ]+)")
_PASSES_NAMES_ON = re.compile(r"export \*|import \*|__getattr__|module\.exports")
_FEWEST_REAL = 2  # Declarations, for a file's outlines to be of this project's code.


def absent_declarations(document: Instructions, repository: PresentFiles) -> Iterator[Untrue]:
    """Find the names that no code has, in outlines whose other declarations are the project's.

    A fence in which a function has a body is a sample, and may declare what it likes.
    """
    declared: list[tuple[int, str, Fence]] = []
    for fence in document.fences:
        if fence.language in _EXTENSIONS and _is_outline(fence):
            for number, text in fence.lines:
                if (found := re.match(_DECLARATION, text)) and not is_placeholder(found[2]):
                    declared.append((number, found[2], fence))
    names = {name for _, name, _ in declared}
    if len(names) <= _FEWEST_REAL or repository.is_partial:
        return
    extensions = tuple({each for *_, fence in declared for each in _EXTENSIONS[fence.language]})
    real = _declared_among(names, document, repository, extensions)
    if len(real) < _FEWEST_REAL or real == names:
        return
    absent = names - real
    for path in repository.code_with(absent):
        absent.difference_update(re.findall(r"\w+", repository.text(path)))
    # Among types alone, a made-up one is as likely a model to follow.
    sure = [fence for _, name, fence in declared if name in real]
    for number, name, fence in declared:
        if name in absent and (fence in sure or _has_function(fence)):
            yield Untrue(name, f"No code declares `{name}`.", number, name)


def _is_outline(fence: Fence) -> bool:
    """Tell whether the fence holds declarations only, and no function with a body."""
    for _, text in fence.lines:
        if declaration := re.match(_DECLARATION, text):
            if declaration[1] and _OPENS_BODY.search(text):
                return False
        elif re.match(r"[\w@]|\).*[{:]\s*$|\s+(?:return|await|self\.|this\.)", text):
            return False
    return True


def _has_function(fence: Fence) -> bool:
    return any(found[1] for _, text in fence.lines if (found := re.match(_DECLARATION, text)))


def _declared_among(
    names: Collection[str],
    document: Instructions,
    repository: PresentFiles,
    endings: tuple[str, ...],
) -> set[str]:
    """Return those of `names` that code declares in the folder which the file is about."""
    folder = re.sub(r"(?:^|(?<=/))\.\w.*", "", f"{document.folder}/").lstrip("/")
    real = set()
    for path in repository.code_with(names):
        if path.startswith(folder) and path.endswith(endings):
            for _, name in re.findall(rf"(?m)^{_DECLARATION}", repository.text(path)):
                real.add(name)
    return real.intersection(names)


def absent_imports(document: Instructions, repository: PresentFiles) -> Iterator[Untrue]:
    """Find the names that a fence imports from a module of the project which lacks them."""
    for fence in document.fences:
        for number, text in fence.lines if fence.language in _EXTENSIONS else ():
            names, modules = _imported(text.strip(), document, repository)
            if len(modules) != 1 or _PASSES_NAMES_ON.search(source := repository.text(modules[0])):
                continue
            for name in names:
                inner = posixpath.join(posixpath.dirname(modules[0]), name)
                is_module = repository.has(inner) or repository.has(f"{inner}.py")
                if source and name not in source and not is_module and not is_placeholder(name):
                    yield Untrue(name, f"`{modules[0]}` has no `{name}` to import.", number, name)


def _imported(
    text: str, document: Instructions, repository: PresentFiles
) -> tuple[list[str], list[str]]:
    """Return the names that a line imports, and the files that it may take them from."""
    if found := _NAMED_IMPORT.match(text):
        listed = found[1]
        stem = posixpath.normpath(posixpath.join(document.folder, found[2])).removesuffix(".js")
        meant = [f"{stem}{inner}{ending}" for inner in ("", "/index") for ending in _SCRIPTS]
        modules = list(filter(repository.has, meant))
    elif found := _PYTHON_IMPORT.match(text):
        listed = found[2]
        stem = found[1].replace(".", "/")
        starts = [posixpath.join(base, top, stem) for base in document.bases for top in ("", "src")]
        meant = [start + ending for start in starts for ending in (".py", "/__init__.py")]
        modules = list(filter(repository.has, dict.fromkeys(meant)))
    else:
        return [], []
    return re.findall(r"(?:^|,)\s*(?:type )?(\w+)", listed), modules
