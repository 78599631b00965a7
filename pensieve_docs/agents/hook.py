"""`pensieve-hook`: an agent's event on stdin, and context for that agent on stdout.

It is not a subcommand, because a usage error exits with 2 and that blocks the agent. It also runs
after every edit of any file, so it imports next to nothing until an event concerns us.
"""

import gc
import json
import re
import sys
from pathlib import Path
from typing import Any

from pensieve_docs.system import utf8

_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add File|Update File|Move to): (.+?)\r?$", re.MULTILINE)


def main() -> None:
    utf8.start()
    gc.disable()  # The process is short, and a corpus is many small objects that all stay alive.
    try:
        event = {} if sys.stdin.isatty() else json.loads(sys.stdin.buffer.read())
        if reply := respond(event):
            print(json.dumps(reply))
    except Exception as error:
        from pensieve_docs.text import credentials

        print(credentials.mask(f"pensieve-hook: {error}"), file=sys.stderr)


def respond(event: dict[str, Any]) -> dict[str, Any] | None:
    name = event.get("hook_event_name", "")
    folder = Path(event.get("cwd") or next(iter(event.get("workspace_roots") or ()), ".")).resolve()
    if name.lower() == "sessionstart":
        from pensieve_docs.agents.context import at_start

        text = at_start(folder)
    elif name.lower() == "posttooluse" and (files := _edited_markdown(event, folder)):
        from pensieve_docs.agents.context import after_edit

        text = after_edit(folder, files)
    else:
        return None
    if not text:
        return None
    if name[0].islower():  # Cursor's spelling.
        return {"additional_context": text}
    return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}


def _edited_markdown(event: dict[str, Any], folder: Path) -> list[Path]:
    match event.get("tool_input"):
        case {"file_path": str(path)} | {"path": str(path)}:
            paths = [path]
        case {"command": str(patch)}:  # Codex edits through patches.
            paths = _PATCHED_FILE.findall(patch)
        case _:
            paths = []
    files = (folder / path for path in paths if path.lower().endswith(".md"))
    return [file for file in files if file.exists()]


if __name__ == "__main__":
    main()
