"""How a caller of the Python API names a project."""

from pathlib import Path

from pensieve_docs.corpus import Project

ProjectLike = Project | Path | str | None


def project_of(given: ProjectLike) -> Project:
    """None stands for the project of the current folder, as on the command line."""
    return given if isinstance(given, Project) else Project.find(given)


def require_folder(project: Project) -> None:
    """Keeping state must not be what creates `.pensieve/`: the project would then look set up."""
    project.require_folder()
