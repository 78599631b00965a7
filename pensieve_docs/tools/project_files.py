"""The noxfile.py and mkdocs.yml that we write for a project that has none."""

import json
from collections.abc import Sequence

from pensieve_docs.corpus import Corpus
from pensieve_docs.system.origin import Origin
from pensieve_docs.tools import generated

MKDOCS_FILES = ("mkdocs.yml", "mkdocs.yaml")


def noxfile(origin: Origin | None) -> str:
    return generated.render("project/noxfile.py.in", header=script_header(origin))


def script_header(origin: Origin | None) -> str:
    """The PEP 723 block from which nox installs us. We are never named without an address."""
    if origin is None:
        return "# nox must be installed in the same environment as Pensieve Docs."
    requirements = json.dumps(["nox", origin.requirement])
    return f'# /// script\n# requires-python = ">=3.11"\n# dependencies = {requirements}\n# ///'


def mkdocs(corpus: Corpus, settings: Sequence[str] = ()) -> str:
    """The configuration, with these lines for the site's name and folder or else fresh ones."""
    return generated.render(
        "project/mkdocs.yml.in", settings="\n".join(settings or _settings(corpus))
    )


def _settings(corpus: Corpus) -> list[str]:
    values = {"site_name": corpus.config.site.name or corpus.project.root.name or "Notes"}
    # MkDocs refuses a missing docs/ before it loads any plugin.
    if not corpus.tree.has_folder("docs"):
        values["docs_dir"] = corpus.project.data_path
    return [f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in values.items()]
