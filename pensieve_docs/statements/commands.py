"""Commands that a file tells an agent to run: the tasks of a runner, and extras."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache, cached_property
from typing import NamedTuple

from pensieve_docs.statements.instruction_text import Instructions, Role, Untrue, is_placeholder
from pensieve_docs.statements.present_files import PresentFiles

_SHELLS = ("", "sh", "bash", "zsh", "shell", "console", "powershell")
_SEPARATOR = re.compile(r"&&|\|\||[;|] ")
_COMMENT = re.compile(r"(?:^|\s)#.*")
_LAUNCHER = re.compile(
    r"[\s$]*(?:\w+=\S*\s+)*(?:(?:uv|poetry|pipx|pdm) run |uvx |npx |python3? -m )?"
)
_TASK = r"([a-z][\w:.-]*\w)(?=\s|$)"
# A word after `make` or `just` may begin a sentence, unless the command ends or takes options.
_ENDS = r"(?=\s*$|\s+(?:-|\S*[=<\"'/]))"
_USUAL_SCRIPTS = "test|build|lint|dev|typecheck|type-check"  # `pnpm X` may also run a dependency.


class _Runner(NamedTuple):
    call: str  # It captures the task.
    files: str  # The names of the files that define tasks.
    title: str


_RUNNERS = {
    "make": _Runner(
        rf"make {_TASK}{_ENDS}", r"(?i:(?:gnu)?makefile).*|.+\.(?:mk|make)", "Makefile"
    ),
    "just": _Runner(rf"just {_TASK}{_ENDS}", r"(?i:\.?justfile)|.+\.just", "justfile"),
    "npm": _Runner(
        rf"(?:(?:p?npm|yarn) run|(?:pnpm|yarn|bun run)(?= [\w-]+:| (?:{_USUAL_SCRIPTS})(?!\S))"
        rf"|npm(?= test(?!\S))) {_TASK}",
        r"package\.json",
        "package.json",
    ),
    "nox": _Runner(rf"nox (?:-s|-e|--sessions?) {_TASK}", r"noxfile\.py", "noxfile"),
    "tox": _Runner(rf"tox (?:run |r )?-e ?{_TASK}", r"tox\.(?:ini|toml)", "tox configuration"),
}
_INTERPRETER = re.compile(r"(?:py|pypy)?[\d.]*t?")
_COMPUTED_TARGET = re.compile(r"^[^\s:=#]*[%$][^:=\n]*(?=:(?!=))", re.MULTILINE)
_INCLUDE = re.compile(r"^(?:-?include|import\??) +(.*)", re.MULTILINE)
_EXTRAS = re.compile(r"(?:pip3? install|uv add)\b.*?[\s\"']\.\[([\w, -]+)\]")
_UV_OPTION = re.compile(r"uv (?:sync|run)(?: --?[\w-]+)*? --(extra|group)[ =]([\w-]+)")


class Commands:
    """Checks command lines. What the project defines is read once, when first needed."""

    def __init__(self, repository: PresentFiles) -> None:
        self._repository = repository
        self._task_words = cache(self._read_task_words)

    def undefined_tasks(self, document: Instructions) -> Iterator[Untrue]:
        """Find the tasks that no task file of the project has, in whatever folder."""
        commands = list(commands_in(document))
        for name, runner in _RUNNERS.items():
            calls = [
                (line, call) for line, text in commands if (call := re.match(runner.call, text))
            ]
            wrong = [(line, call) for line, call in calls if not self._may_define(name, call[1])]
            # A rule that knows few of this project's tasks was written for any project.
            if document.role is Role.RULE and len(calls) <= 2 * len(wrong):
                continue
            for line, call in wrong:
                if not is_placeholder(call[1]):
                    message = f"`{call[0]}` fails: no {runner.title} defines `{call[1]}`."
                    yield Untrue(call[1], message, line, call[0])

    def _may_define(self, runner: str, task: str) -> bool:
        words = self._task_words(runner)
        if words is None or task in words:
            return True
        if runner == "make":  # It also builds files, by rules of its own.
            return "." in task or any(fnmatchcase(task, word) for word in words if "*" in word)
        if runner in ("nox", "tox"):  # Names are put together from parts, such as `tests-3.12`.
            return all(part in words or _INTERPRETER.fullmatch(part) for part in task.split("-"))
        return task.partition("::")[0] in words

    def _read_task_words(self, runner: str) -> set[str] | None:
        """Return every word that may name a task. None if some tasks are defined out of sight."""
        repository = self._repository
        paths = repository.named(_RUNNERS[runner].files)
        if not paths or (
            runner == "make" and repository.named(r"CMakeLists\.txt|Makefile\.(am|in)")
        ):
            return None
        if runner == "npm":
            if not all(map(repository.table, paths)):
                return None
            return {script for path in paths for script in repository.table(path, "scripts")}
        text = "\n".join(map(repository.text, paths))
        text = re.sub(r"(?m)^\s*#.*", "", text)
        if runner in ("nox", "tox"):
            return set(re.findall(r"\w+", text)) | set(re.findall(r"[^\W_]+", text))
        for included in " ".join(_INCLUDE.findall(text) if runner == "make" else ()).split():
            name = posixpath.basename(included)
            if name not in map(posixpath.basename, paths) and not name.startswith(".env"):
                return None
        # Recipes and help texts name tasks too, and are indented.
        words = set(re.findall(r"[\w.-]+", re.sub(r"(?m)(?<!\\\n)^\t.*", "", text)))
        for targets in _COMPUTED_TARGET.findall(text):
            for target in targets.split():
                pattern = re.sub(r"%|\$[({].*[)}]", "*", target)
                if pattern != "*" or target == "%":  # A variable's words are among the others.
                    words.add(pattern)
        return words

    def undefined_extras(self, document: Instructions) -> Iterator[Untrue]:
        """Find the extras and dependency groups that no pyproject.toml has."""
        for line, text in commands_in(document, launchers=True):
            asked = []
            if extras := _EXTRAS.search(text):
                asked = [("extra", name.strip()) for name in extras[1].split(",")]
            elif option := _UV_OPTION.match(text):
                asked = [(option[1], option[2])]
            for kind, name in asked:
                if self._optional and (kind, folded(name)) not in self._optional:
                    message = f"No pyproject.toml has the {kind} `{name}`."
                    if ("group", folded(name)) in self._optional:
                        message += f" It is a dependency group: use `--group {name}`."
                    if not is_placeholder(name):
                        yield Untrue(f"{kind} {name}", message, line, text)

    @cached_property
    def _optional(self) -> set[tuple[str, str]]:
        """The extras and groups. Empty if some may be defined by other means."""
        repository = self._repository
        found = set()
        for path in repository.named(r"pyproject\.toml|setup\.(?:py|cfg)"):
            if re.search(
                r"extras_require|tool\.poetry|dynamic *=[^\]]*optional", repository.text(path)
            ):
                return set()
            if repository.table(path, "project"):
                found.add(("group", "dev"))  # Uv has that one by itself.
            extras = repository.table(path, "project", "optional-dependencies")
            found |= {("extra", folded(name)) for name in extras}
            found |= {
                ("group", folded(name)) for name in repository.table(path, "dependency-groups")
            }
        return found


def commands_in(document: Instructions, *, launchers: bool = False) -> Iterator[tuple[int, str]]:
    """Yield each command in backticks or a shell block. `launchers` keeps such as `uv run`."""
    lines = list(document.spans())
    for fence in document.fences:
        if fence.language in _SHELLS:
            lines += fence.lines
    for number, line in lines:
        for command in _SEPARATOR.split(_COMMENT.sub("", line)):
            command = command.strip(" \t$") if launchers else _LAUNCHER.sub("", command, 1).strip()
            if command:
                yield number, command


def folded(name: str) -> str:
    """Spell `set-key`, `set_key` and `SetKey` alike."""
    return re.sub(r"[-_.]", "", name).lower()
