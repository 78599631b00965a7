"""`refine` in a terminal: the prompts that ask a person for a verdict on each note."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import cast

import click

from pensieve_docs.cli import console, options
from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.doctor.examination import stale_notes
from pensieve_docs.errors import PensieveError
from pensieve_docs.text.escape import terminal_text
from pensieve_docs.tools import refine
from pensieve_docs.tools.shared import note_edits

_PREVIEW_LINES = 30  # With the prompt, about one screen.
# How an editor is told the line, if not as vi, nano and emacs are: `+LINE FILE`.
_EDITOR_ARGUMENTS = {
    **dict.fromkeys(
        ("code", "codium", "cursor", "windsurf"), ("--wait", "--goto", "{file}:{line}")
    ),
    **dict.fromkeys(("subl", "zed"), ("--wait", "{file}:{line}")),
    "hx": ("{file}:{line}",),
    "notepad": ("{file}",),
}


def walk(*, everything: bool, dry_run: bool) -> None:
    """Ask for a verdict on each note. Each is its own transaction, so quitting loses none."""
    queue = refine.queue(Corpus.load(options.project()), everything=everything)
    click.echo(refine.questions() if queue.items else terminal_text(queue.as_text()))
    for number, listed in enumerate(queue.items, 1):
        item: refine.ReviewItem | None = listed
        while item:
            corpus = Corpus.load(options.project())
            if corpus.tree.locate(item.path) is None:
                break
            heading = f"\n[{number}/{len(queue.items)}] {item.in_full()}"
            click.secho(terminal_text(heading), bold=True)
            _preview(corpus, item.path)
            verdict, path = _settle(item, dry_run)
            if verdict == "quit":
                return
            item = _still_listed(path, everything) if verdict == "edit" else None


def confirm_deletion(keys: Sequence[str]) -> None:
    """Ask before the lock is taken, so that other writers do not wait for the answer."""
    deleted = refine.delete(Corpus.load(options.project()), keys, confirmed=True).result
    gentler = "`refine archive` and `refine merge` keep the links working."
    if not sys.stdin.isatty():
        cause = f"Deleting needs confirming. {refine.consequences(deleted)}"
        raise PensieveError(cause, f"Add --yes to go ahead. {gentler}")
    console.notice(refine.consequences(deleted))
    if not click.confirm("Delete?", err=True):
        raise PensieveError("Nothing was deleted.", gentler)


def _still_listed(path: str, everything: bool) -> refine.ReviewItem | None:
    for item in refine.queue(Corpus.load(options.project()), everything=everything).items:
        if item.path == path:
            return item
    click.echo("That settles it.")
    return None


def _preview(corpus: Corpus, path: str) -> None:
    lines = corpus.body(note_edits.find_file(corpus, path)).strip().split("\n")
    if len(lines) > _PREVIEW_LINES:
        lines[_PREVIEW_LINES:] = [f"... the rest is in {path}"]
    click.echo(terminal_text("\n".join(["", *lines, ""])))


def _settle(item: refine.ReviewItem, dry_run: bool) -> tuple[str, str]:
    """Ask until a verdict has been carried out. Return it, and the note's path by then."""
    path = item.path
    while True:
        corpus = Corpus.load(options.project())
        note = note_edits.find_file(corpus, path)
        verdict = _ask_verdict(_possible_verdicts(note, dry_run))
        if verdict in ("skip", "quit"):
            return verdict, path
        try:
            if verdict == "edit":
                _edit(corpus, note)
                return verdict, path
            if verdict == "delete" and not dry_run:
                confirm_deletion([path])
            into = _ask_destination(verdict, item, path)
            action = cast(refine.Action, verdict)
            outcome = refine.run(
                corpus.project, action, [path], into=into, yes=True, dry_run=dry_run
            )
        except PensieveError as error:
            console.error(error)
            continue
        console.show(outcome)
        if verdict != "move" or dry_run:
            return verdict, path
        path = outcome.result.written[0].path  # In its new place, it still needs a verdict.


def _possible_verdicts(note: Note, dry_run: bool) -> list[str]:
    """List the verdicts that would be carried out, as far as that shows before a destination."""
    is_editable = note.readable and not note.included
    possible = {
        "edit": not dry_run and not note.has_masked_name and bool(_editor()),
        "promote": _would_change("promote", note.path),
        "keep": _would_change("keep", note.path),
        "merge": is_editable,
        "move": is_editable,
        "archive": _would_change("archive", note.path),
        "delete": not note.included and not note.has_masked_name,
    }
    return [*filter(possible.get, possible), "skip", "quit"]


def _would_change(action: refine.Action, path: str, into: str = "") -> bool:
    try:
        return bool(refine.run(options.project(), action, [path], into=into, dry_run=True).changes)
    except PensieveError:
        return False


def _ask_verdict(verdicts: Sequence[str]) -> str:
    """Ask for one of `verdicts`. Its first letters will do, as in `q`."""

    def spelled_out(typed: str) -> str:
        meant = [each for each in verdicts if each.startswith(typed.strip().lower())]
        if len(meant) != 1:
            raise click.BadParameter(f"Choose one of: {', '.join(meant or verdicts)}.")
        return meant[0]

    return str(click.prompt(f"Verdict ({', '.join(verdicts)})", "skip", value_proc=spelled_out))


def _ask_destination(verdict: str, item: refine.ReviewItem, path: str) -> str:
    if verdict == "move":
        return str(click.prompt("New key, name or layer"))
    if verdict == "merge":
        keys = (match.key for match in item.duplicates)
        likeliest = next((key for key in keys if _would_change("merge", path, key)), None)
        return str(click.prompt("Into", likeliest))
    return ""


def _editor() -> list[str]:
    """Return the command of the user's editor. Empty if there is no such program."""
    is_windows = sys.platform == "win32"
    typed = (
        os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if is_windows else "vi")
    )
    if program := shutil.which(typed):  # Also a path with spaces, and no quotes.
        return [program]
    try:
        words = [word.strip('"') for word in shlex.split(typed, posix=not is_windows)]
    except ValueError:
        return []
    program = shutil.which(str(Path(words[0]).expanduser())) if words else None
    return [program, *words[1:]] if program else []


def _edit(corpus: Corpus, note: Note) -> None:
    """Open the note at its first untrue line, or else where its text starts."""
    reasons = stale_notes(corpus, [note.key]).reasons.get(note.key, ())
    line = min((reason.line for reason in reasons), default=note.block_lines[1] + 1)
    command = _editor()
    arguments = _EDITOR_ARGUMENTS.get(Path(command[0]).stem.lower(), ("+{line}", "{file}"))
    command += [each.format(file=corpus.project.root / note.path, line=line) for each in arguments]
    try:
        subprocess.run(command, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise PensieveError(f"The editor failed: {error}", "Check $VISUAL and $EDITOR.") from error
