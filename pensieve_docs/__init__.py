"""Validate, publish and maintain a `.pensieve/` folder of linked Markdown.

The public Python surface is the two names here, `sessions.register`, and `evolve.__all__`.
"""

from typing import TYPE_CHECKING

from pensieve_docs.errors import PensieveError

if TYPE_CHECKING:
    from pensieve_docs.corpus import Project

__all__ = ["PensieveError", "Project"]
__version__ = "0.2.0"


def __getattr__(name: str) -> object:
    # On first use, because our noxfile imports this package before its dependencies are installed.
    if name != "Project":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from pensieve_docs.corpus import Project

    return Project
