import shlex
from pathlib import Path

import click

from pensieve_docs.cli import options, output
from pensieve_docs.doctor.formats.text import verdict
from pensieve_docs.text.escape import terminal_text


@click.command()
@click.argument("base")
@click.option(
    "--out",
    type=options.FOLDER,
    help="A new or empty folder, or an earlier build's. [default: .pensieve/.state/preview]",
)
@options.formats()
def command(base: str, out: Path | None) -> None:
    """Build the site with a page of a branch's changes.

    Compares the work tree with the commit at which it branched from BASE. The preview builds even
    when the doctor fails, and shows why.

    \b
    Examples:
      pensieve preview main
      pensieve preview origin/main --out preview
    """
    from mkdocs_pensieve.changes import build_preview
    from pensieve_docs.changes import compare
    from pensieve_docs.changes.formats.phrases import headline
    from pensieve_docs.tools.ci_contract import ENTRY_PAGE

    comparison = compare(options.project(), base)
    for notice in comparison.notices:
        output.notice(notice)
    built = build_preview(comparison, out)
    inside = built.folder.is_relative_to(Path.cwd())
    folder = (built.folder.relative_to(Path.cwd()) if inside else built.folder).as_posix()
    lines = (
        verdict(built.report),
        terminal_text(f"Built the preview in {folder}: {headline(comparison)}."),
        terminal_text(f"Run `python -m http.server -b 127.0.0.1 -d {shlex.quote(folder)}`,"),
        f"then open http://127.0.0.1:8000/{ENTRY_PAGE}",
    )
    data = {"out": built.out, "page": ENTRY_PAGE, "status": built.report.status}
    output.result(data, "\n".join(lines))
