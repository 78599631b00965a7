from typing import Any, BinaryIO

import click

from pensieve_docs.cli import answers, inputs, options
from pensieve_docs.corpus import Corpus
from pensieve_docs.recall import check
from pensieve_docs.text.budget import DEFAULT_LIMIT


@click.command()
@click.argument("file", metavar="[FILE|-]", type=click.File("rb"), required=False)
@click.option("--text", metavar="PLAN", help="The plan itself, in place of a file.")
@answers.narrowing("results", limit=DEFAULT_LIMIT)
def command(file: BinaryIO | None, text: str | None, **narrowing: Any) -> None:
    """Find the notes that govern a plan.

    A diff will do too, and then the guards that it would break are reported. It gives evidence
    and no verdict, so it exits with 0 whatever it finds.

    \b
    Examples:
      pensieve check --text "Move the queue to Redis"
      pensieve check plan.md
      git diff main | pensieve check -
    """
    if text is None:
        wanted = "Give --text or a FILE, or pipe in a plan or a diff."
        text, _ = inputs.read(file, wanted, quotes_code=True)
    elif file:
        raise click.UsageError("Give either --text or a FILE, not both.")
    answers.report(check(Corpus.load(options.project()), inputs.typed(text), **narrowing))
