"""The `pensieve` group. It finds each command and turns errors into messages."""

import importlib
from pathlib import Path
from typing import Any, NoReturn

import click

from pensieve_docs import __version__
from pensieve_docs.cli import commands, console
from pensieve_docs.errors import PensieveError

_HELP_MARGINS = 6  # As in click: the indent, the gap between the columns, and the right edge.


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(commands.MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = cmd_name.replace("_", "-")
        return _load_command(name) if name in commands.MODULES else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, commands.MODULES))  # So that the sections line up.
        room = formatter.width - width - _HELP_MARGINS
        for heading, names in commands.SECTIONS.items():
            rows = [(n.ljust(width), _load_command(n).get_short_help_str(room)) for n in names]
            with formatter.section(heading):
                formatter.write_dl(rows)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        try:
            return super().resolve_command(ctx, args)
        except click.NoSuchCommand:
            raise click.NoSuchCommand(
                args[0], possibilities=self.list_commands(ctx), ctx=ctx
            ) from None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except PensieveError as error:
            _fail(ctx, error)
        except OSError as error:
            remedy = "Check the path, its permissions and the free disk space."
            path = str(error.filename) if error.filename else None
            _fail(ctx, PensieveError(f"{error.strerror or error}.", remedy, path=path))
        except Exception as error:
            cause = f"This is a bug in Pensieve Docs: {error!r}."
            _fail(ctx, PensieveError(cause, f"Please report it with {_save_traceback()}."))


def _load_command(name: str) -> click.Command:
    module = importlib.import_module(f"{commands.__name__}.{commands.MODULES[name]}")
    command: click.Command = getattr(module, f"{name.replace('-', '_')}_command")
    return command


def _fail(ctx: click.Context, error: PensieveError) -> NoReturn:
    console.error(error)
    ctx.exit(console.REFUSED)


def _save_traceback() -> str:
    import tempfile
    import traceback

    from pensieve_docs.text import credentials

    text = credentials.mask(f"pensieve-docs {__version__}\n{traceback.format_exc()}")
    with tempfile.NamedTemporaryFile(prefix="pensieve-", suffix=".log", delete=False) as log:
        log.write(text.encode(errors="backslashreplace"))
    return log.name


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "-C",
    "root",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The project's root folder. By default it is found from the current folder.",
)
@console.verbose_option
@click.version_option(__version__, "--version", message="pensieve-docs %(version)s")
def pensieve(root: Path | None) -> None:
    """Validate, publish and maintain a .pensieve/ folder of linked Markdown.

    \b
    Examples:
      pensieve init       set up a project
      pensieve doctor     check its notes
      pensieve serve      browse them

    \b
    Exit codes: 0 done, 1 refused or failed, 2 usage, 3 findings reach --fail-on.
    """
