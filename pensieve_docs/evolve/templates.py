"""The Markdown templates in `templates/evolve/`."""

import shlex

from pensieve_docs.system.resources import TEMPLATES
from pensieve_docs.text.escape import markdown_code, markdown_literal


def render(template: str, /, **values: object) -> str:
    """A template must pass users' words through its filter `code` or `text`."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES / "evolve"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(code=markdown_code, text=markdown_literal)
    return (
        environment.get_template(f"{template}.jinja").render(values, quote=shlex.quote).rstrip()
        + "\n"
    )
