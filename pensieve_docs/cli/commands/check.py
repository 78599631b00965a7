from typing import Any, BinaryIO

import click

from pensieve_docs.cli import answers, inputs, options
from pensieve_docs.corpus import Corpus
from pensieve_docs.recall import check
from pensieve_docs.recall.budget import DEFAULT_BUDGET, DEFAULT_LIMIT


@click.command()
@click.argument("file", metavar="[FILE|-]", type=click.File("rb"), default="-")
@answers.narrowing("results", budget=DEFAULT_BUDGET, limit=DEFAULT_LIMIT)
def command(file: BinaryIO, **narrowing: Any) -> None:
    """Find the maxims and decisions that govern a plan.

    A diff will do too. It gives evidence and no verdict, so it exits with 0 whatever it finds.

    \b
    Examples:
      pensieve check plan.md
      git diff main | pensieve check -
      echo "Move the queue to Redis" | pensieve check
    """
    text, _ = inputs.read(file, "Name a FILE, or pipe in a plan or a diff.")
    answers.report(check(Corpus.load(options.project()), text, **narrowing))
