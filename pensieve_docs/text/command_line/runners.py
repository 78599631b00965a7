"""The programs that run another command on this machine, and where that command begins."""

from collections.abc import Sequence

_NODE = "-p --package -w --workspace -F --filter -C --dir --cwd --prefix --registry --cache"
_UV = (
    "-p --python -w --with --with-requirements --with-editable --from --project --directory "
    "--package --extra --group --only-group --no-group --env-file --index --index-url"
)
_CONDA = "-n --name -p --prefix --cwd"
# The words that start each runner, and those of its options that take a value.
_RUNNERS = {
    "sudo": "-u -g -h -p -C -D -R -T -U -r -t --user --group --chdir",
    "doas": "-u -C",
    "env": "-u -C --unset --chdir",
    "time": "-f -o --format --output",
    "timeout": "-s -k --signal --kill-after",
    "gtimeout": "-s -k --signal --kill-after",
    "nice": "-n --adjustment",
    "ionice": "-c -n",
    "stdbuf": "-i -o -e",
    "flock": "-w -E --timeout",
    "exec": "-a",
    "watch": "-n --interval",
    "xargs": "-n -I -P -L -d -E -s -a --max-args --max-procs --delimiter --arg-file",
    "parallel": "-j -n -N --jobs",
    "strace": "-e -o -p -s",
    "xvfb-run": "-s -n -f -e",
    "caffeinate": "-t -w",
    **dict.fromkeys(("dotenv", "dotenv-cli", "dotenvx run"), "-e -f -v -c"),
    **dict.fromkeys(("nvm exec", "fnm exec", "volta run"), "--using --node --npm --yarn"),
    "coverage run": "--source --rcfile --include --omit --data-file",
    "pipx run": "--spec --python",
    "poetry run": "-C --directory -P --project",
    "pixi run": "-e --environment --manifest-path",
    **dict.fromkeys(("npx", "pnpx", "bunx", "npm exec", "npm x", "bun x"), _NODE),
    **dict.fromkeys(("pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx"), _NODE),
    **dict.fromkeys(("yarn workspace", "bun run"), _NODE),
    **dict.fromkeys(("aws-vault exec", "infisical run", "devbox run"), ""),
    **dict.fromkeys(("uv run", "uvx", "uv tool run"), _UV),
    **dict.fromkeys(("conda run", "mamba run", "micromamba run"), _CONDA),
    **dict.fromkeys(("command", "builtin", "nohup", "setsid", "unbuffer", "chronic"), ""),
    **dict.fromkeys(("busybox", "corepack", "cross-env", "taskset", "xcrun", "rustup run"), ""),
    **dict.fromkeys(("bundle exec", "composer exec", "direnv exec", "mise exec", "mise x"), ""),
    **dict.fromkeys(("asdf exec", "pyenv exec", "rbenv exec", "nix develop", "nix shell"), ""),
    **dict.fromkeys(("pipenv run", "pdm run", "hatch run", "rye run", "op run", "doppler run"), ""),
    **dict.fromkeys(("source", ".", "node", "tsx", "ruby", "php"), "-r --require --import"),
    "python": "-W -X",
}
_PROGRAMS = {name.partition(" ")[0] for name in _RUNNERS}
_WITH_AN_OPERAND = (
    "timeout",
    "gtimeout",
    "flock",
    "taskset",
    "rustup run",
    "direnv exec",
    "nvm exec",
    "yarn workspace",
)
# These run an installed program by its bare name, unless they have a subcommand of that name.
_RUN_BY_NAME = ("pnpm", "yarn")
_OWN_SUBCOMMANDS = ("install", "rm", "unlink", "ln", "patch", "env", "set", "test", "ls", "find")
# Here the command follows a mark, and what comes before that names the tools to set up.
_AFTER_A_MARK = (
    "mise exec",
    "mise x",
    "nix develop",
    "nix shell",
    "aws-vault exec",
    "infisical run",
)
# With one of these options it only looks the command up, or is given code in place of a script.
_RUNS_NOTHING = {
    "command": ("-v", "-V"),
    "sudo": ("-l", "--list", "-e"),
    "python": ("-c", "-"),
    "node": ("-e", "-p", "-c", "--eval", "--print", "--check"),
    "ruby": ("-e", "-c"),
    "php": ("-r", "-l"),
}
SHELLS = ("bash", "sh", "zsh", "dash", "ksh", "ash", "fish")
POWERSHELLS = ("powershell", "pwsh")
_FIND_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir", "-delete")
_WINDOWS_ENDINGS = (".exe", ".cmd", ".bat")


def program_name(word: str) -> str:
    """Return `npm` for `/usr/bin/npm`, `NPM.cmd` and `npm@10`."""
    name = word.replace("\\", "/").rpartition("/")[2].lower()
    name = name[:-4] if name.endswith(_WINDOWS_ENDINGS) else name
    return name.partition("@")[0] or name


def is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.removesuffix("+").isidentifier()


def wrapped_command(words: Sequence[str]) -> Sequence[str]:
    """Return the words of the command that this one runs. Empty if it is no runner."""
    name = program_name(words[0])
    if name in SHELLS:
        flags, operands = _shell_arguments(words)
        return () if set(flags) & set("cns") else operands
    if name in POWERSHELLS:
        return _after(words, ("-file", "-f"))
    if name.rstrip("0123456789.") in ("python", "py"):
        name = "python"
    if name not in _PROGRAMS:
        return ()
    rest = words[1:]
    while name not in _RUNNERS:
        rest = _without_options(rest, _valued_options(name, f"{_NODE} {_UV}"))
        longer = " ".join([name, *rest[:1]])
        if not rest or not any(f"{each} ".startswith(f"{longer} ") for each in _RUNNERS):
            return rest if name in _RUN_BY_NAME and rest and rest[0] not in _OWN_SUBCOMMANDS else ()
        name, rest = longer, rest[1:]
    if name in _AFTER_A_MARK:
        return _after(rest, ("--", "-c", "--command"))
    command = _without_options(rest, _valued_options(name, _RUNNERS[name]))
    if set(rest[: len(rest) - len(command)]) & set(_RUNS_NOTHING.get(name, ())):
        return ()
    return _without_options(command[1:], "") if name in _WITH_AN_OPERAND else command


def _valued_options(runner: str, usual: str) -> str:
    return "-F --filter -C --dir --package" if runner.startswith("pnpm") else usual  # Not its `-w`.


def found_commands(words: Sequence[str]) -> list[list[str]]:
    """Return what `find` runs. A glob stands for the files, where its tests come to no more."""
    start = words[1] if words[1:] and not words[1].startswith("-") else "."
    names = _after(words, ("-name",))
    actions = [position for position, word in enumerate(words) if word in _FIND_ACTIONS]
    tests = {word for word in words[: min(actions, default=0)] if word.startswith(("-", "!"))}
    is_plain = tests <= {"-name", "-type", "-print"} and len(actions) == 1
    is_plain = is_plain and set(_after(words, ("-type",))[:1]) <= {"f"}
    files = f"{start}/**/{names[0] if names else '*'}" if is_plain else "$found"
    commands = [["rm", files]] if "-delete" in words else []
    is_inside = False
    for word in words:
        if word in _FIND_ACTIONS and word != "-delete":
            commands.append([])
            is_inside = True
        elif word in (";", "+"):
            is_inside = False
        elif is_inside:
            commands[-1].append(files if word == "{}" else word)
    return commands


def script_of(words: Sequence[str], stdin: str) -> str:
    """Return the text that this command reads as a line of shell, if any."""
    name = program_name(words[0])
    if name in SHELLS:
        flags, operands = _shell_arguments(words)
        if "n" in flags:
            return ""
        if "c" in flags:
            return operands[0] if operands else ""
        return stdin if "s" in flags or not operands else ""
    if name in (*POWERSHELLS, "cmd"):
        return " ".join(_after(words, ("-command", "-c", "/c", "//c", "/k")))
    if name in ("eval", "invoke-expression", "iex"):
        return " ".join(words[1:]) or stdin
    if name in ("su", "nix-shell"):
        return "".join(_after(words, ("-c", "--command", "--run"))[:1])
    if name == "trap":
        return "".join(words[1:2])
    if name == "watch":
        return " ".join(_without_options(words[1:], _RUNNERS[name]))
    return ""


def _shell_arguments(words: Sequence[str]) -> tuple[str, Sequence[str]]:
    """Return the letters of a shell's short options, and its operands."""
    flags = []
    position = 1
    while position < len(words) and words[position].startswith(("-", "+")):
        word = words[position]
        letters = "" if word.startswith("--") else word[1:]
        flags.append(letters)
        position += 2 if letters.endswith(("o", "O")) or word == "--rcfile" else 1
    return "".join(flags), words[position:]


def _without_options(words: Sequence[str], with_values: str) -> Sequence[str]:
    valued = with_values.split()
    position = 0
    while position < len(words) and (words[position][:1] == "-" or is_assignment(words[position])):
        position += 2 if words[position] in valued else 1
    return words[position:]


def _after(words: Sequence[str], marks: Sequence[str]) -> Sequence[str]:
    for position, word in enumerate(words):
        if word.lower() in marks:
            return words[position + 1 :]
    return ()
