"""Whether a command is the one that a guard names. docs/reference/actions.md has the language."""

import posixpath
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from pensieve_docs.text import globs
from pensieve_docs.text.command_line import SimpleCommand, runners, scanner

# No line says whether the word after an option is its value. For these we know: an option takes a
# value, or with `=` only one that is attached to it. After any other, both readings are tried.
_WITH_VALUES = {
    "git": "-C -c --git-dir --work-tree --namespace",
    "git commit": "-m -F -C -c -t -u= -S= --message --file --author --date --trailer",
    "git tag": "-m -F -u --message",
    "git merge": "-m -F -s -X --message",
    "git rebase": "-s -X -x --onto",
    "git stash": "-m --message",
    "git push": "-o --push-option",
    "git checkout": "-b -B",
    "git switch": "-c -C",
    "git clean": "-e --exclude",
    "git log": "-n -S -G --grep",
    "docker": "-c -H -l --context",
    "docker compose": "-f -p --file --project-name --profile",
    "docker-compose": "-f -p --file --project-name --profile",
    "kubectl": "-n -l -o -f -c -s -v --namespace --context",
    "helm": "-n -f --namespace",
    "gh": "-R -t -b --repo --title --body",
    "terraform": "-out -var -var-file -target",
    "make": "-C -f --directory --file",
    **dict.fromkeys(("gradle", "gradlew"), "-p -x -P -D --exclude-task --task --tests"),
    **dict.fromkeys(("mvn", "mvnw"), "-f -pl -rf -s -P -T"),
    **dict.fromkeys(("rake", "rails"), "-T -D"),
    "go": "-C -o -run -tags -coverpkg",
    "cargo": "-p -F -Z -j --package --features --bin --test --example",
    "npm": "-w -C --prefix --workspace",
    "pnpm": "-C -F --dir --filter",
    "yarn": "--cwd",
    "pip": "-r -e -c -i",
    "pytest": "-k -m -p -o -c -W -r -n",
    "python": "-c -m -W -X",
    "psql": "-h -p -U -d -c -f",
    "mysql": "-h -P -u -D -e -p=",
    "curl": "-X -H -d -o -u -A",
    "grep": "-e -f",
    "sed": "-e -f -i=",
}
_WITHOUT_VALUES = {"-g", "-q", "-y", "--quiet", "--silent", "--verbose", "--yes", "--global"}
_WITHOUT_VALUES |= {"--offline", "--debug", "--dry-run", "--frozen", "--locked", "--recursive"}
_WITHOUT_VALUES |= {"--if-present"}
# These have no subcommands. They run each target that they are given.
_BUILD_TOOLS = ("make", "gradle", "gradlew", "mvn", "mvnw", "rake")
_NEVER_VALUES = ("run", "exec", "help")  # What follows these subcommands is not for the program.
# Here `-race` is one option, and holds no `-r`. The same goes for PowerShell's `Verb-Noun`.
_WHOLE_OPTIONS = {"find", "go", "terraform", "tofu", "java", "ffmpeg", "xcodebuild", "openssl"}
_WHOLE_OPTIONS |= {"gcc", "clang", "dotnet", "powershell", "pwsh", "mvn", "mvnw"}
_MOST_JOINED = 4  # A guard's `-fdx` is three options, and its `-delete` is one.


def matches(pattern: str, command: SimpleCommand) -> bool:
    """Tell whether the pattern names the command, or one of the runners around it."""
    for depth, words in enumerate(command.layers):
        name = _without_minor_version(runners.program_name(words[0]))
        if name not in pattern.lower() and not _may_hide_program(pattern):
            continue  # As most rules do, before any of them is parsed.
        layers = command.layers[depth:]
        if any(_begins_with(wanted, layers, command.folder) for wanted in choices(pattern)):
            return True
    return False


def _begins_with(wanted: Sequence[str], layers: list[Sequence[str]], folder: str) -> bool:
    """Tell whether the wanted words name the first layer."""
    words = layers[0]
    if not _is_program(wanted[0], words[0], folder):
        return False
    name = runners.program_name(words[0])
    if _Arguments(name, words[1:]).fit(wanted[1:]):
        return True
    # A runner and its command match apart, so `uv run pytest` names `uv run python -m pytest`.
    inner = runners.wrapped_command(wanted)
    if not inner or not layers[1:]:
        return False
    own_words = words[1 : len(words) - len(layers[1])]
    return _Arguments(name, own_words).fit(wanted[1 : -len(inner)]) and any(
        _begins_with(inner, layers[depth:], folder) for depth in range(1, len(layers))
    )


@cache
def choices(pattern: str) -> list[list[str]]:
    """Return the words of each command that the braces make. Empty if one is not one command."""
    found = []
    for choice in globs.expanded(pattern):
        try:
            commands = scanner.scan(choice)
        except scanner.UnreadableLineError:
            return []
        if len(commands) != 1 or commands[0].written or runners.is_assignment(commands[0].words[0]):
            return []
        found.append(commands[0].words)
    return found


def _may_hide_program(pattern: str) -> bool:
    """Tell whether it can name a program that it does not spell out, as `pip{,3}` does."""
    first = pattern.partition(" ")[0]
    return globs.is_glob(first) or "{" in first[1:] or "}" in first[:-1]


def _is_program(wanted: str, word: str, folder: str) -> bool:
    wanted = posixpath.normpath(wanted)
    if "/" not in wanted:
        wanted, name = runners.program_name(wanted), runners.program_name(word)
        return _fits(wanted, name) or wanted == _without_minor_version(name)
    if "/" not in word and not posixpath.splitext(word)[1]:
        return False  # The shell finds it on the PATH.
    names = posixpath.normpath(posixpath.join(folder, word)).split("/")
    return _fits(wanted, "/".join(names[-wanted.count("/") - 1 :]))


def _without_minor_version(name: str) -> str:
    """Return `python3` for `python3.12`."""
    major, _, minor = name.rpartition(".")
    return major if minor.isdigit() and major[-1:].isdigit() else name


def _fits(wanted: str, word: str) -> bool:
    """Compare whole words. A `*` crosses a `/` only in a word that has none, as in `*:main`."""
    if wanted == word or not globs.is_glob(wanted):
        return wanted == word
    if "/" not in wanted:
        return bool(globs.matcher(wanted)(word.replace("/", "\0")))
    is_as_deep = "**" in wanted or wanted.count("/") == word.count("/")
    return is_as_deep and bool(globs.matcher(wanted)(word))


def _is_option(word: str) -> bool:
    return word.startswith("-") and word not in ("-", "--")


def _is_bare(word: str) -> bool:
    return word[:1].isalnum() and all(each.isalnum() or each in "-_:" for each in word)


def _as_path(word: str) -> str:
    return posixpath.normpath(word) if "/" in word else word


class _Arguments:
    """The words after a program, sorted into options, their values and operands."""

    def __init__(self, program: str, words: Sequence[str]) -> None:
        self._is_cmdlet = "-" in program and program.partition("-")[2] in ("item", "content")
        self._has_clusters = program not in _WHOLE_OPTIONS and not self._is_cmdlet
        self._options: set[str] = set()
        self._values: set[tuple[str, str]] = set()  # Each option, with what may be its value.
        self._operands: list[str] = []
        self._skippable: set[int] = set()  # The operands that may be an option's value instead.
        self._dashes: int | None = None  # How many operands come before `--`.
        self._program = program
        self._valued = _WITH_VALUES.get(program.rstrip("0123456789."), "").split()
        self._ends_with_h = "-h" in words[-1:]
        self._read(words)

    def fit(self, wanted: Sequence[str]) -> bool:
        if self._only_asks_for_help(wanted):
            return False
        places = {0}  # Where among the operands the next subcommand may be.
        is_past_dashes = False
        for before, word in pairwise(["", *wanted]):
            if word == "--":
                is_past_dashes = True
                places = set() if self._dashes is None else {self._dashes}
            elif _is_option(word) and not is_past_dashes:
                if not self._has_option(word):
                    return False
            elif _is_option(before) and self._has_value(before, word):
                places |= self._after_subcommand(word, places)
            elif before in self._valued:
                return False
            elif _is_bare(word) and not is_past_dashes:
                places = self._after_subcommand(word, places)
            else:
                places = self._after_operand(word, places)
            if not places:
                return False
        return True

    def _only_asks_for_help(self, wanted: Sequence[str]) -> bool:
        options = {"--help", "-help"} & self._options
        options |= {"help"}.intersection(self._operands[:1])
        if self._ends_with_h and any(map(_is_bare, wanted)):  # After a subcommand, unlike `df -h`.
            options.add("-h")
        return bool(options.difference(wanted))

    def _read(self, words: Sequence[str]) -> None:
        option = ""  # The one that the next word may be the value of.
        for word in words:
            if option:
                self._values.add((option, word))
            # Where `-f` names a file, it may also mean "follow" or "force".
            if option in self._valued and not (option == "-f" and _is_option(word)):
                option = ""
            elif self._dashes is None and word == "--":
                self._dashes, option = len(self._operands), ""
            elif self._dashes is None and _is_option(word):
                option = self._read_option(word)
            else:
                self._read_operand(word, option)
                option = ""

    def _read_operand(self, word: str, option_before: str) -> None:
        is_first = not self._operands
        if is_first and (valued := _WITH_VALUES.get(f"{self._program} {word}")):
            self._valued = valued.split()
        elif "compose" in (self._program.removeprefix("docker-"), *self._operands[:1]):
            self._valued = []  # Those come before its subcommand.
        is_flag = option_before in _WITHOUT_VALUES or option_before.startswith("--no-")
        is_flag |= f"{option_before}=" in self._valued
        # Before a known program's subcommand we know the short ones, and all of git's.
        is_known = self._program in _WITH_VALUES and not option_before.startswith("--")
        is_flag |= is_first and (is_known or self._program == "git")
        is_setting = word.startswith("+") or runners.is_assignment(word)  # As in `+nightly`.
        is_target = self._program in _BUILD_TOOLS or (self._program == "rails" and ":" in word)
        if is_setting or is_target or (option_before and not is_flag and word not in _NEVER_VALUES):
            self._skippable.add(len(self._operands))
        self._operands.append(word)

    def _read_option(self, word: str) -> str:
        """Record the options in a word, and return the last if its value may follow."""
        name, equals, value = word.partition("=")
        if value != "false":  # That turns it off.
            self._options.add(name.lower() if self._is_cmdlet else name)
        if self._has_clusters and not word.startswith("--"):
            for position, letter in enumerate(word[1:], 2):
                if not letter.isalnum():
                    break
                self._options.add(option := f"-{letter}")
                takes_rest = option in self._valued or f"{option}=" in self._valued
                if takes_rest or word[position:].isdigit() or position == len(word):
                    self._values.add((option, word[position:]))
                    return option if position == len(word) else ""
                if letter.isupper() and position == 2 and not word[1:].isalpha():
                    break  # As in `-Dkey=value`.
        if equals:
            self._values.add((name, value))
        return "" if equals else name

    def _has_option(self, wanted: str) -> bool:
        name, equals, value = wanted.partition("=")
        if equals:
            return self._has_value(name, value)
        name = name.lower() if self._is_cmdlet else name
        if any(_fits(name, option) for option in self._options):
            return True
        letters = name[1:]
        is_cluster = self._has_clusters and letters.isalpha() and len(letters) <= _MOST_JOINED
        return is_cluster and all(f"-{letter}" in self._options for letter in letters)

    def _has_value(self, option: str, wanted: str) -> bool:
        names = (option, f"-{option[-1]}") if option[1] != "-" else (option,)
        return any(name in names and _fits(wanted, value) for name, value in self._values)

    def _after_subcommand(self, wanted: str, places: set[int]) -> set[int]:
        found = set()
        is_reachable = False
        for position, word in enumerate(self._operands):
            is_reachable = is_reachable or position in places
            is_past_dashes = self._dashes is not None and position >= self._dashes
            if is_reachable and _as_path(word) == wanted and not (is_past_dashes and position):
                found.add(position + 1)
            is_reachable = is_reachable and position in self._skippable
        return found

    def _after_operand(self, wanted: str, places: set[int]) -> set[int]:
        first, wanted = min(places), _as_path(wanted)
        found = set()
        for position, word in enumerate(self._operands[first:], first):
            if _fits(wanted, _as_path(word)):
                found.add(position + 1)
        return found and found | places
