"""What every `.pensieve/` folder holds: the layers, the seeds and `.gitignore`."""

from pensieve_docs.corpus import Corpus, seeds
from pensieve_docs.corpus.layout import LAYER_OF_FOLDER, path_of
from pensieve_docs.schema import SCHEMA
from pensieve_docs.system import clock

_GITIGNORE = f"# This machine's log, caches, reports and backups.\n{SCHEMA.state_folder}/\n"


def missing(corpus: Corpus) -> dict[str, bytes]:
    """The files that would complete the folder. None of them exists yet."""
    files = {}
    for key in seeds.KEYS:
        if key not in corpus.notes:
            files[corpus.path(path_of(key))] = seeds.planted(key, clock.today()).encode()
    seeded = corpus.with_changes(files).tree
    for staging in ("", f"{SCHEMA.short_term.folder}/"):
        for layer in LAYER_OF_FOLDER:
            folder = corpus.path(staging + layer)
            if not any(seeded.walk(folder)):
                files[f"{folder}/.gitkeep"] = b""  # Git keeps no empty folder.
    absent = {path: data for path, data in files.items() if not corpus.tree.locate(path)}
    return absent | missing_gitignore(corpus)


def missing_gitignore(corpus: Corpus) -> dict[str, bytes]:
    path = corpus.path(".gitignore")
    return {} if corpus.tree.locate(path) else {path: _GITIGNORE.encode()}
