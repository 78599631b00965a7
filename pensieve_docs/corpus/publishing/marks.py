"""How each publishing tool is told to keep a page back."""

from typing import NamedTuple

_HUGO_FILES = tuple(
    f"{folder}{name}.{extension}"
    for folder in ("", "config/_default/")
    for name in ("hugo", "config")
    for extension in ("toml", "yaml", "yml", "json")
)


class Marks(NamedTuple):
    """Fields, folders and parent pages count anywhere, since pages outlive their generator."""

    tool: str
    if_false: tuple[str, ...] = ()  # Fields that withhold a page by saying no,
    if_true: tuple[str, ...] = ()  # by saying yes,
    if_set: tuple[str, ...] = ()  # or by having any value but no.
    folders: tuple[str, ...] = ()
    parent_pages: tuple[str, ...] = ()  # If such a file is withheld, so is its whole folder.
    settings_files: tuple[str, ...] = ()  # From the top of its project. See `site_settings`.


BUILD_OPTIONS = ("render", "list")  # These count only in a `build` table.
MKDOCS = Marks(
    "MkDocs",
    if_set=("password", "use-secret"),
    parent_pages=(".meta.yml",),
    settings_files=("mkdocs.yml", "mkdocs.yaml", "properdocs.yml", "properdocs.yaml"),
)
TOOLS = (
    MKDOCS,
    Marks(
        "Jekyll",
        if_false=("published",),
        if_true=("hidden",),
        folders=("_drafts",),
        settings_files=("_config.yml", "_config.yaml", "_config.toml"),
    ),
    Marks(
        "Hugo",
        if_false=BUILD_OPTIONS,
        if_true=("headless",),
        parent_pages=("_index.md",),
        settings_files=_HUGO_FILES,
    ),
    Marks(
        "Docusaurus",
        if_true=("unlisted",),
        settings_files=tuple(f"docusaurus.config.{end}" for end in ("js", "ts", "mjs", "cjs")),
    ),
    Marks(
        "Obsidian Publish",
        settings_files=(".obsidian/publish.json",),
    ),
    Marks("Digital Garden", if_false=("dg-publish",), if_true=("dg-hide",)),
    Marks(
        "Quartz",
        folders=("private", "_private"),
        settings_files=("quartz.config.ts", "quartz.config.yaml"),
    ),
    Marks(
        "Logseq",
        if_false=("public",),
        folders=("logseq/bak", "logseq/version-files"),
        settings_files=("logseq/config.edn",),
    ),
    Marks(
        "themes and habit",
        if_false=("visible", "listed"),
        if_true=(
            *("private", "secret", "confidential", "internal", "draft", "unpublished"),
            *("protected", "encrypt", "encrypted"),
        ),
        if_set=("passphrase", "password-hash"),
    ),
)

# One page that says yes to such a field withholds all that do not. Obsidian Publish and Enveloppe
# have these, and outside a vault `share` is about a theme's buttons.
VAULT_OPT_INS = ("publish", "share")
OPT_IN_ANYWHERE = "dg-publish"
PRIVATE_TAG = "private"  # In a vault.
# These fields withhold a page by having one of these values.
AUDIENCE_FIELDS = ("visibility", "access", "privacy", "status")
CLOSED_AUDIENCES = (
    *("private", "unlisted", "hidden", "secret", "confidential", "internal"),
    *("protected", "restricted", "unpublished"),
)
# Hugo's. A page is withheld before the first kind of date, and from the second on.
START_DATES = ("publishdate", "pubdate")
END_DATES = ("expirydate", "unpublishdate")
