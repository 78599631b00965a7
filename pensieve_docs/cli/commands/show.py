from typing import Any

import click

from pensieve_docs.cli import answering, options
from pensieve_docs.corpus import Corpus
from pensieve_docs.recall import show


@click.command()
@click.argument("key")
@answering.narrowing("links")
def command(key: str, **narrowing: Any) -> None:
    """Print one note, or one section, with its links.

    \b
    Examples:
      pensieve show knowledge/taste-review
      pensieve show "run-when-committing#Failure Fallback"
      pensieve show taste-review --budget 300 --format json
    """
    answering.report(show(Corpus.load(options.project()), key, **narrowing))
