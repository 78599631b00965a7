"""What the settings file of a folder's own generator keeps off that generator's site.

No file is run. The readers raise `ValueError` for one that they cannot understand.
"""

import json
import posixpath
import re
import tomllib
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from pensieve_docs.corpus.layout import is_image
from pensieve_docs.corpus.publishing import page_marks
from pensieve_docs.corpus.publishing.ignored import is_ignored_by
from pensieve_docs.text import globs

_QUOTED = re.compile(r"""(["'`])(.*?)\1""")
_MOST_INHERITED = 5  # Files in a chain of MkDocs's `INHERIT`, which may be a loop.


class SettingsFile(NamedTuple):
    path: str
    top: str  # The folder of the generator's project.
    text: str
    read_other: Callable[[str], str | None]

    def below_top(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self.top, path))


class SiteRules(NamedTuple):
    folder: str  # The rules hold inside it, for paths that start there.
    excludes: Callable[[str], bool]
    opt_in: str = ""  # If some pages say yes to this field, the others are withheld.
    waits_for_date: bool = False  # Whether a page is withheld until its `date`.
    parent_pages: tuple[str, ...] = ()


def mkdocs_settings(file: SettingsFile) -> dict[str, Any]:
    """Parse a mkdocs.yml, with the settings that it inherits."""
    settings = _parse(file.path, file.text)
    path = file.path
    for _ in range(_MOST_INHERITED):
        if not (parent := settings.pop("inherit", None)):
            break
        path = posixpath.normpath(posixpath.join(posixpath.dirname(path), str(parent)))
        settings = _parse(path, file.read_other(path) or "") | settings
    return settings


def read_mkdocs(file: SettingsFile) -> SiteRules:
    settings = mkdocs_settings(file)
    lists = [str(settings.get(name, "")).splitlines() for name in ("exclude_docs", "draft_docs")]
    plugins = _plugins(settings.get("plugins"))
    exclude = _table(plugins.get("exclude"))
    # That plugin's `*` also crosses folders.
    lists.append([glob.replace("/*", "/**/*") for glob in _texts(exclude.get("glob"))])
    is_matched = _any_regex(f"^(?:{each})" for each in _texts(exclude.get("regex")))
    locks = _table(plugins.get("encryptcontent"))
    locks_all = locks.get("global_password") or "_global" in _table(locks.get("password_inventory"))
    docs = file.below_top(str(settings.get("docs_dir", "docs")))

    def excludes(path: str) -> bool:
        if locks_all or is_matched(path) or any(is_ignored_by(lines, path) for lines in lists):
            return True
        if not locks or not path.endswith(".md"):
            return False
        page = file.read_other(posixpath.normpath(f"{docs}/{path}")) or ""
        return "level" in page_marks.opening_fields(page)  # It names the page's passwords.

    return SiteRules(docs, excludes)


def read_jekyll(file: SettingsFile) -> SiteRules:
    settings = _parse(file.path, file.text)
    excluded = _texts(settings.get("exclude"))
    for default in _tables(settings.get("defaults")):
        if _withholds(default.get("values")):
            scope = _table(default.get("scope"))
            whole_type = f"_{scope['type']}" if scope.get("type", "pages") != "pages" else "."
            excluded.append(str(scope.get("path") or whole_type))
    is_excluded = _any_glob([*excluded, *(f"**/{each}" for each in excluded if each[:1] == "*")])
    written = {"_posts", *_texts(settings.get("include"))}
    for name, collection in _table(settings.get("collections")).items():
        if page_marks.is_yes(str(_table(collection).get("output"))):
            written.add(f"_{name}")

    def excludes(path: str) -> bool:
        is_special = any(name[0] in "_#~" and name not in written for name in path.split("/"))
        return is_special or is_excluded(path)

    waits = not page_marks.is_yes(str(settings.get("future")))
    return SiteRules(file.below_top(str(settings.get("source", "."))), excludes, "", waits)


def read_hugo(file: SettingsFile) -> SiteRules | None:
    is_surely_hugos = "hugo." in posixpath.basename(file.path) or "_default/" in file.path
    if not is_surely_hugos and not re.search("baseurl|ignorefiles|cascade", file.text, re.I):
        return None  # Many programs have a config.toml.
    settings = _parse(file.path, file.text)
    content = str(settings.get("contentdir", "content"))
    excluded = []
    for cascade in _tables(settings.get("cascade")):
        if _withholds(cascade):
            target = _table(cascade.get("target") or cascade.get("_target"))
            excluded.append(str(target.get("path", ".")))
    for mount in _tables(_table(settings.get("module")).get("mounts")):
        if mount.get("source") == content:
            excluded += _texts(mount.get("excludefiles"))
            excluded += [each[2:] for each in _texts(mount.get("files")) if each[:2] == "! "]
    is_excluded, is_ignored = _any_glob(excluded), _any_regex(_texts(settings.get("ignorefiles")))

    def excludes(path: str) -> bool:
        is_targeted = is_excluded(path) or is_excluded(path.removesuffix(".md").lower())
        return is_targeted or is_ignored(f"/{content}/{path}")

    waits = not page_marks.is_yes(str(settings.get("buildfuture")))
    return SiteRules(file.below_top(content), excludes, "", waits, parent_pages=("index.md",))


def read_docusaurus(file: SettingsFile) -> SiteRules:
    """Read what Docusaurus excludes. Its settings are a program, so only plain strings count."""
    is_excluded = _any_glob(["**/_*", *_strings_in_list("exclude", file.text)])
    paths = re.findall(r"""\bpath\s*:\s*["'`]([^"'`]+)""", file.text)
    folders = [file.below_top(path) for path in ("docs", "blog", "src/pages", *paths)]

    def excludes(path: str) -> bool:
        if is_image(path):
            return False  # It copies the pictures that a page shows, wherever they are.
        holding = [folder for folder in folders if path.startswith(f"{folder}/")]
        return any(is_excluded(path[len(folder) + 1 :]) for folder in holding)

    return SiteRules(".", excludes)


def read_obsidian_publish(file: SettingsFile) -> SiteRules:
    settings = _parse(file.path, file.text)
    included = _texts(settings.get("included"))
    is_included, is_excluded = _any_glob(included), _any_glob(_texts(settings.get("excluded")))

    def excludes(path: str) -> bool:
        if is_excluded(path):
            return True
        if not included or is_included(path) or not path.endswith(".md"):
            return False
        fields = page_marks.opening_fields(file.read_other(file.below_top(path)) or "")
        return not page_marks.is_yes(fields.get("publish", ""))

    return SiteRules(file.top, excludes, opt_in="publish")


def read_quartz(file: SettingsFile) -> SiteRules:
    if file.path.endswith(".ts"):
        patterns = _strings_in_list("ignorePatterns", file.text)
    else:
        configuration = _table(_parse(file.path, file.text).get("configuration"))
        patterns = _texts(configuration.get("ignorepatterns"))
    return SiteRules(file.below_top("content"), _any_glob(patterns), opt_in="publish")


def read_logseq(file: SettingsFile) -> SiteRules:
    text = re.sub(r'("[^"\n]*")|;.*', r"\1", file.text)  # Without its comments.
    is_hidden = _any_glob(["logseq", *_strings_in_list(":hidden", text)])
    are_all_public = re.search(r"all-pages-public\?\s+true", text)
    return SiteRules(file.top, is_hidden, opt_in="" if are_all_public else "public")


READERS: dict[str, Callable[[SettingsFile], SiteRules | None]] = {
    "MkDocs": read_mkdocs,
    "Jekyll": read_jekyll,
    "Hugo": read_hugo,
    "Docusaurus": read_docusaurus,
    "Obsidian Publish": read_obsidian_publish,
    "Quartz": read_quartz,
    "Logseq": read_logseq,
}


def _parse(path: str, text: str) -> dict[str, Any]:
    if path.endswith(".toml"):
        return _table(tomllib.loads(text))
    if path.endswith(".json"):
        return _table(json.loads(text))
    import yaml

    try:
        # This loader runs none of the file's tags, such as `!ENV`, and leaves every value as text.
        return _table(yaml.load(text, yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(error) from None


def _table(value: object) -> dict[str, Any]:
    """Return a mapping with its names in lower case. Any other value counts as an empty one."""
    if not isinstance(value, dict):
        return {}
    return {str(name).lower(): each for name, each in value.items()}


def _tables(value: object) -> list[dict[str, Any]]:
    return [_table(each) for each in (value if isinstance(value, list) else [value])]


def _texts(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [each for each in items if isinstance(each, str) and each]


def _plugins(listed: object) -> dict[str, Any]:
    """Return the options of MkDocs's plugins by name, from either form of `plugins`."""
    return {name: options for table in _tables(listed) for name, options in table.items()}


def _withholds(fields: object) -> bool:
    """Tell whether these default values for frontmatter would withhold a page."""
    table = _table(fields)
    table |= _table(table.get("build") or table.get("_build")) | _table(table.get("params"))
    plain = {name: value for name, value in table.items() if isinstance(value, str | bool)}
    lines = [f"{name}: {value}" for name, value in plain.items()]
    return page_marks.withheld_by_block("\n".join([*lines, "build:"]))


def _strings_in_list(name: str, source: str) -> list[str]:
    """Find the quoted items of each list called `name` in JavaScript or EDN."""
    item = r""""[^"\n]*"|'[^'\n]*'|[^\]]"""
    lists = re.findall(rf"""{name}["']?\s*:?\s*\[((?>(?:{item})*))\]""", source)
    return [quoted[2] for items in lists for quoted in _QUOTED.finditer(items)]


def _any_glob(typed: Sequence[str]) -> Callable[[str], bool]:
    patterns = []
    for pattern in typed:
        patterns += globs.expanded(pattern.removeprefix("./").strip("/") or ".")
    return lambda path: any(globs.covers(pattern, path) for pattern in patterns)


def _any_regex(typed: Iterable[str]) -> Callable[[str], bool]:
    patterns = []
    for pattern in typed:
        import re2  # It takes linear time, whatever a repository's pattern is.

        options = re2.Options()
        options.log_errors = False
        try:
            patterns.append(re2.compile(pattern, options))
        except re2.error as error:
            raise ValueError(error) from None
    return lambda path: any(pattern.search(path) for pattern in patterns)
