"""The rules, one family a file, and their explanations, which come from `schema.json`."""

from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA, Rule


def find_rule(typed: str) -> tuple[str, Rule]:
    code = typed.strip().upper()
    if code not in SCHEMA.rules:
        from pensieve_docs.text.likeness import closest

        close = closest(code, SCHEMA.rules, limit=3) or SCHEMA.rules
        raise PensieveError(f"`{typed}` is not a rule.", f"Try one of: {', '.join(close)}.")
    return code, SCHEMA.rules[code]


def explanation(code: str, rule: Rule) -> str:
    return (
        f"{code} ({severity_of(rule)})\n{rule.finds}\n\nWhy: {rule.why}\nFix: {rule.fix}\n"
        f'To change it, put `{code} = "must-fix"` (or should-fix, info, off) under [rules] in '
        f"{SCHEMA.folder}/config.toml."
    )


def severity_of(rule: Rule) -> str:
    if rule.must_fix_in:
        return f"MUST_FIX in a {' or '.join(rule.must_fix_in)}, else {rule.severity}"
    return rule.severity
