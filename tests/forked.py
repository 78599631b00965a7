"""`pensieve` in a process of its own that need not import it, which is most of a short run.

The tests of installation, sessions, locales and the manual start it from nothing.
"""

import multiprocessing
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

IS_POSSIBLE = sys.platform == "linux"

_PRELOADED = (
    "jsonschema",
    "mkdocs_pensieve.runner",
    "mkdocs_pensieve.suite",
    "pensieve_docs.changes",
    "pensieve_docs.cli.root",
    "pensieve_docs.corpus.parse",
    "pensieve_docs.evolve",
    "pensieve_docs.recall",
    "pyvis.network",
)
_STREAMS = ("stdin", "stdout", "stderr")


def run(arguments, cwd, stdin):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(list(_PRELOADED))
    with TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in _STREAMS]
        files[0].write_text(stdin, encoding="utf-8")
        process = context.Process(target=_main, args=(arguments, cwd, dict(os.environ), files))
        process.start()
        process.join()
        output = (file.read_text("utf-8") for file in files[1:])
        return subprocess.CompletedProcess(arguments, process.exitcode, *output)


def _main(arguments, cwd, environment, files):
    from pensieve_docs.cli import main

    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    for number, (name, file) in enumerate(zip(_STREAMS, files, strict=True)):
        stream = file.open("a" if number else "r", encoding="utf-8", buffering=1)
        os.dup2(stream.fileno(), number)
        setattr(sys, name, stream)
    sys.argv = ["pensieve", *arguments]
    main()
