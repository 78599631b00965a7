"""Telling the user what stays off the site until they choose otherwise, and how to choose."""

import shlex
from collections import Counter
from collections.abc import Iterator

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.publishing.policy import Withheld, withheld_by_setting
from pensieve_docs.site.contents import Site


def announce_left_out(site: Site) -> None:
    """Mark the notes that only this machine sees, or else name the folders that are left out."""
    corpus = site.publication.corpus
    if not site.publication.is_local:
        site.notices += _notices(corpus)
        return
    paths = {collection.name: collection.path for collection in corpus.collections}

    def banner(note: Note) -> str:
        if corpus.policy.allows(note):
            return ""
        command = _command(paths[note.included]) if note.included else ""
        return site.render("local_only.html", note.key, command=command)

    site.fill("banner", banner)


def _notices(corpus: Corpus) -> Iterator[str]:
    own = next((note for note in corpus.files if not note.included), None)
    if own and Withheld.NOTES_IGNORED in corpus.policy.reasons(own.path):
        yield f"{corpus.project.data_path} is left out, since git ignores it."
    for collection in corpus.collections:
        path, setting = collection.path, withheld_by_setting(collection)
        if not collection.documents:
            continue
        if setting is Withheld.UNCHOSEN:
            yield (
                f"{path} is left out. To publish it, run `{_command(path)}`; "
                "`--no-publish` keeps it private."
            )
        elif not setting and not any(map(corpus.policy.allows, collection.documents)):
            reasons = Counter(min(corpus.policy.reasons(each)) for each in collection.documents)
            yield f"All of {path} is left out: {reasons.most_common(1)[0][0]}."


def _command(path: str) -> str:
    return f"pensieve include {shlex.quote(path)} --publish"
