from typing import Any

import click

from pensieve_docs.cli import answers, options
from pensieve_docs.corpus import Corpus
from pensieve_docs.recall import show


@click.command()
@click.argument("key")
@answers.narrowing("links")
def command(key: str, **narrowing: Any) -> None:
    """Print one note, or one section, with its links.

    \b
    Examples:
      pensieve show knowledge/taste-review
      pensieve show "run-when-committing#Failure Fallback"
      pensieve show taste-review --budget 300 --format json
    """
    answers.report(show(Corpus.load(options.project()), key, **narrowing))
