import click

from pensieve_docs.cli import options, output


@click.command()
@click.argument("base")
@click.argument("head", required=False)
@options.formats("markdown")
def command(base: str, head: str | None) -> None:
    """Show what a branch does to the notes.

    Compares HEAD, by default the work tree, with the commit at which it branched from BASE. First
    come the guards that it breaks, the lines that it makes untrue and the decisions on its files.
    The Markdown fits a pull request comment, and leaves out withheld notes.

    \b
    Examples:
      pensieve diff main                 this branch, with uncommitted edits
      pensieve diff HEAD                 only the uncommitted edits
      pensieve diff origin/main topic --format markdown
    """
    from pensieve_docs.changes import compare
    from pensieve_docs.changes.diff import Diff

    diff = Diff(compare(options.project(), base, head))
    for notice in diff.notices:
        output.notice(notice)
    as_text = diff.as_markdown if options.chosen_format() == "markdown" else diff.as_text
    output.result(diff.as_json(), as_text)
