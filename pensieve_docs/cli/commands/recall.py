from typing import Any

import click

from pensieve_docs.cli import answers, inputs, options
from pensieve_docs.corpus import Corpus
from pensieve_docs.recall import recall
from pensieve_docs.text.budget import DEFAULT_LIMIT


# A question may well be about a flag, or start with one.
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("query", nargs=-1, required=True)
@answers.narrowing("results", limit=DEFAULT_LIMIT)
def command(query: tuple[str, ...], **narrowing: Any) -> None:
    """Find the passages that answer a question.

    \b
    Examples:
      pensieve recall "why do sessions expire early?"
      pensieve recall refresh_token --layer decision
      pensieve recall "缓存失效" --budget 500 --format json
    """
    if query == ("-h",):
        click.echo(click.get_current_context().get_help())
        return
    question = inputs.typed(" ".join(query))
    answers.report(recall(Corpus.load(options.project()), question, **narrowing))
