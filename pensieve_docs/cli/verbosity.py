"""`--verbose`: our modules' debug log on stderr."""

import logging

import click

from pensieve_docs.cli import output

VERBOSE = "pensieve.verbose"  # Where the flag is kept in click's context.

_PACKAGES = ("pensieve_docs", "mkdocs_pensieve")


class _NoticeHandler(logging.Handler):
    """Prints as every notice is printed: with credentials masked and control characters escaped."""

    def emit(self, record: logging.LogRecord) -> None:
        source = record.name.removeprefix("pensieve_docs.")
        output.notice(f"{record.relativeCreated:6.0f} ms {source}: {record.getMessage()}")


def _start_logging(context: click.Context, _: click.Parameter, verbose: bool) -> None:
    if not verbose or context.meta.get(VERBOSE):
        return
    context.meta[VERBOSE] = True
    for package in _PACKAGES:
        logger = logging.getLogger(package)
        logger.setLevel(logging.DEBUG)
        logger.addHandler(_NoticeHandler())


option = click.option(
    "--verbose",
    is_flag=True,
    expose_value=False,
    callback=_start_logging,
    help="List every finding, and log what is read, cached and run.",
)
