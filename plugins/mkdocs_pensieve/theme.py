"""A theme that does not list its icons. Material has over 10,000, in a folder named `.icons`."""

import os
from pathlib import PurePath

from jinja2 import Environment, FileSystemLoader
from mkdocs.theme import Theme


class QuickTheme(Theme):
    """MkDocs lists a theme's files for every build, only to drop those in hidden folders."""

    def __init__(self, theme: Theme) -> None:
        vars(self).update(vars(theme))

    def get_env(self) -> Environment:
        environment = super().get_env()
        environment.loader = _Loader(self.dirs)
        return environment


class _Loader(FileSystemLoader):
    def list_templates(self) -> list[str]:
        names: set[str] = set()
        for top in self.searchpath:
            for folder, below, files in os.walk(top):
                below[:] = [name for name in below if not name.startswith(".")]
                names.update(PurePath(folder, name).relative_to(top).as_posix() for name in files)
        return sorted(names)
