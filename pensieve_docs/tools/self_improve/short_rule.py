"""rule: capture a decision of two sentences, with the guards that enforce it."""

from collections.abc import Sequence
from dataclasses import dataclass

from pensieve_docs.corpus import Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.guards.breaches import require_valid_pattern
from pensieve_docs.guards.guard import KINDS, read_guards
from pensieve_docs.tools import self_improve
from pensieve_docs.tools.shared.plan import Outcome

_SENTENCE_ENDS = ".!?。！？"


@dataclass(frozen=True)
class ShortRule:
    text: str
    because: str
    forbid_command: Sequence[str] = ()
    forbid_edit: Sequence[str] = ()
    require_command: Sequence[str] = ()
    before: Sequence[str] = ()
    forbid: Sequence[str] = ()
    within: Sequence[str] = ()
    excepted: Sequence[str] = ()
    message: str = ""
    once: bool = False


def run(
    project: Project, rule: ShortRule, *, long_term: bool = False, dry_run: bool = False
) -> Outcome[self_improve.Captured]:
    """Capture the rule. Unlike in a longer note, a guard that cannot work is refused."""
    text, because = (" ".join(words.split()) for words in (rule.text, rule.because))
    if not text or not because:
        remedy = "Say what to do in one sentence, and why in another. A refusal quotes both."
        raise PensieveError("The rule has no text, or no reason.", remedy)
    guards = _guards(rule)
    for fields in guards:
        for guard in read_guards(fields, key="", conclusion="", path="", line=0):
            if guard.kind in KINDS:
                require_valid_pattern(guard)
    request = {
        "type": "decision",
        "title": text.rstrip(".。") or text,
        "body": f"> {_with_reason(text, because)}",
        "guards": guards,
    }
    return self_improve.run(project, request, long_term=long_term, dry_run=dry_run)


def _with_reason(text: str, because: str) -> str:
    """Join the two. A reason in lower case goes on the sentence, since `pip` takes no capital."""
    if because[0].islower() and text[-1] not in _SENTENCE_ENDS:
        return f"{text}: {_sentence(because)}"
    return f"{_sentence(text)} {_sentence(because)}"


def _sentence(words: str) -> str:
    if words[-1] in _SENTENCE_ENDS:
        return words
    return f"{words}。" if "一" <= words[-1] <= "鿿" else f"{words}."


def _guards(rule: ShortRule) -> list[dict[str, object]]:
    """Return the items of `guards`. Each gets those of the rule's fields that its kind has."""
    is_about_files = rule.forbid_edit or rule.require_command or rule.forbid
    is_about_actions = rule.forbid_command or rule.forbid_edit or rule.require_command
    if not (is_about_files or is_about_actions):
        remedy = "Give a command or files to forbid, a command to require, or a pattern to forbid."
        raise PensieveError("The rule has nothing to enforce.", remedy)
    common = {"once": rule.once, "message": rule.message}
    # With a command to forbid, `except` names commands. Elsewhere it names files.
    files = {"in": list(rule.within), "except": [] if rule.forbid_command else list(rule.excepted)}
    guards: list[dict[str, object]] = []
    for command in rule.forbid_command:
        unused = {} if is_about_files else {"in": files["in"]}  # The guard will say so.
        guards.append(
            {"forbid_command": command, "except": list(rule.excepted), **unused, **common}
        )
    if rule.forbid_edit:
        within = [] if rule.require_command or rule.forbid else files["in"]
        guards.append({"forbid_edit": list(rule.forbid_edit), **files, "in": within, **common})
    for command in rule.require_command:
        guards.append({"require_command": command, "before": None, **files, **common})
    for pattern in rule.forbid:
        scope = files | {"in": files["in"] or ["**"]}
        once = rule.once and not is_about_actions
        guards.append({"forbid": pattern, **scope, **common, "once": once})
    for guard in [each for each in guards if "before" in each] or guards:
        guard["before"] = rule.before[0] if len(rule.before) == 1 else list(rule.before)
    return [{name: value for name, value in guard.items() if value} for guard in guards]
