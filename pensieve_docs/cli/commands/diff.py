import click

from pensieve_docs.cli import options, output


@click.command()
@click.argument("base")
@click.argument("head", required=False)
@options.formats("markdown")
def command(base: str, head: str | None) -> None:
    """Show what a branch does to the notes.

    Compares HEAD, by default the work tree, with the commit at which it branched from BASE.
    The Markdown fits a pull request comment, and leaves out notes with `publish: false`.

    \b
    Examples:
      pensieve diff main                 this branch, with uncommitted edits
      pensieve diff HEAD                 only the uncommitted edits
      pensieve diff origin/main topic --format markdown
    """
    from pensieve_docs.changes import compare
    from pensieve_docs.changes.formats import markdown, text

    comparison = compare(options.project(), base, head)
    for notice in comparison.notices:
        output.notice(notice)
    render = markdown.render if options.chosen_format() == "markdown" else text.render
    output.result(comparison.as_json(), lambda: render(comparison))
