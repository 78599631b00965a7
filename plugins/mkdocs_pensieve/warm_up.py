"""Half of a small rebuild is loading code, which can be done before the notes are ready."""

from importlib import import_module

from pensieve_docs.corpus.cache import code_version
from pensieve_docs.site.publication import interface_strings

_MODULES = (
    "mkdocs_pensieve.runner",
    "mkdocs_pensieve.suite",
    "pensieve_docs.corpus.parse",
    "markdown.extensions.fenced_code",  # MkDocs loads it, and with it Pygments, to check it.
)


def warm_up() -> None:
    """Import the modules and read the strings that every build needs."""
    for name in _MODULES:
        import_module(name)
    interface_strings()
    code_version()
