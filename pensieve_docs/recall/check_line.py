"""check --command: the guards on actions that a shell line would break."""

from pathlib import Path

from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.guards import action_guards, declared
from pensieve_docs.guards.action_guards import ToolCall
from pensieve_docs.guards.guard import Guard
from pensieve_docs.system.roots import Roots
from pensieve_docs.text.command_line import commands_in
from pensieve_docs.tools.shared.replies import PlainReply, first_lines


def check_line(corpus: Corpus, line: str, folder: Path | None = None) -> PlainReply:
    """Judge a line that begins in `folder`, as if every file had just been edited."""
    corpus.require_folder()
    project = corpus.project
    own = Roots(str(project.root), str(project.data_root), str(project.state_root))
    commands = commands_in(line)
    broken: list[tuple[str, Guard]] = []
    for roots in [own, *own.above()] if corpus.config.hooks.actions else []:
        notes = corpus if roots == own else Corpus.load(Project(*map(Path, roots)))
        call = ToolCall(roots, commands, str(folder or project.root), [])
        for guard in declared.on_actions(notes):
            if call.breaks(guard, is_due=lambda _: True):
                broken.append((roots.key_from(own.root, guard.key), guard))

    lines = []
    for key, guard in broken:
        lines += [f"{key}: `{guard}`{_condition(guard)}", f"> {guard.conclusion}"]
    if not corpus.config.hooks.actions:
        lines = ["No rule is in force: config.toml has `[hooks] actions = false`."]
    elif not commands:
        lines = ["No command can be read in this line, so the hook would let it through."]
    results = [
        {"key": key, "guard": str(guard), "once": guard.once}
        | {"refusal": action_guards.refusal(guard, key)}
        for key, guard in broken
    ]
    text = "\n".join(first_lines(lines)) or "This line breaks no rule."
    return PlainReply({"results": results}, text)


def _condition(guard: Guard) -> str:
    conditions = ["if a file was edited since that last passed"] if guard.before else []
    conditions += ["once in a conversation"] if guard.once else []
    return "".join(f", {condition}" for condition in conditions)
