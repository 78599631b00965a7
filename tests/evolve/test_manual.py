import re
import shlex
import subprocess
import sys

from click.testing import CliRunner

from pensieve_docs import evolve
from pensieve_docs.cli.root import pensieve
from tests.support import REPOSITORY


def examples(language):
    page = (REPOSITORY / "docs/how-to/tasks.md").read_text("utf-8")
    return "".join(re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL))


def test_the_examples_run(folder):
    for line in examples("sh").splitlines():
        result = CliRunner().invoke(pensieve, ["-C", str(folder.root), *shlex.split(line)[1:]])
        assert result.exit_code == 0, result.output
    folder.call(sys.executable, "-c", examples("python"))
    assert [run.type for run in evolve.Journal(folder.root).runs()] == ["release", "import"]


def test_the_reference_has_every_public_name():
    page = (REPOSITORY / "docs/reference/tasks.md").read_text("utf-8")
    documented = re.findall(r"^\| `(\w+)", page.split("## Python API")[1], re.MULTILINE)
    assert sorted(documented) == sorted(evolve.__all__)
    assert all(callable(getattr(evolve, name)) for name in documented)


def test_importing_the_package_loads_none_of_its_parts():
    script = "import sys, pensieve_docs.evolve; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert [name for name in loaded if ".evolve" in name] == ["pensieve_docs.evolve"]
