"""The `pensieve` group. Each module in `commands/` is one command, imported only when it runs."""

import importlib
import pkgutil
from pathlib import Path
from typing import Any, NoReturn

import click

from pensieve_docs import __version__
from pensieve_docs.cli import commands, output, verbosity
from pensieve_docs.errors import PensieveError


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = pkgutil.iter_modules(commands.__path__)
        return sorted(module.name.replace("_", "-") for module in modules)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name.replace("_", "-") not in self.list_commands(ctx):
            return None
        module = importlib.import_module(f"{commands.__name__}.{cmd_name.replace('-', '_')}")
        command: click.Command = module.command
        return command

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


def _fail(ctx: click.Context, error: PensieveError) -> NoReturn:
    output.error(error)
    ctx.exit(output.REFUSED)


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
@verbosity.option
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
