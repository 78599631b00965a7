"""How a caller of the Python API names a project."""

from pathlib import Path

from pensieve_docs.corpus import Project

ProjectLike = Project | Path | str | None


def project_of(given: ProjectLike) -> Project:
    """None stands for the project of the current folder, as on the command line."""
    return given if isinstance(given, Project) else Project.find(given)
