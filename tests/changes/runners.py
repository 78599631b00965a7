"""Runs generated pipelines on this machine: their own conditions, variables and shell steps."""

import json
import os
import re
import shutil
import sys
import tempfile
from functools import reduce
from pathlib import Path

import pytest
import yaml

from tests.support import Folder

needs_a_shell = pytest.mark.skipif(
    os.name == "nt" or not all(map(shutil.which, ("bash", "curl", "jq"))),
    reason="the pipelines' steps need bash, curl and jq",
)


def program_path(folder, **scripts):
    """A PATH on which `pensieve` is this checkout's, pip installs nothing, and `scripts` exist."""
    scripts |= {
        "pensieve": f'exec "{sys.executable}" -m pensieve_docs "$@"',
        "python": f'test "$1 $2 $3" = "-m pip install" && echo "$4" > "{folder}/pip"',
    }
    for name, script in scripts.items():
        Folder(folder).write(f"bin/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)
    return f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"


def holds(condition, value_of):
    """Both services' conditions read as Python once their names are replaced by values."""

    def translate(token):
        words = {"&&": " and ", "||": " or ", "!cancelled()": "True"}
        return words.get(token[0]) or (token[0] if token[1] else repr(value_of(token[0])))

    return eval(
        re.sub(r"""('[^']*'|"[^"]*")|&&|\|\||!cancelled\(\)|[$\w.]+""", translate, condition)
    )


class GitHub:
    """A bare repository `team/notes`, and the workflows that `author` pushed to it."""

    def __init__(self, home, author):
        self.home, self.author, self.runs = home, author, 0
        self.bare = Folder(home / "team/notes")
        author.git("clone", "--bare", author.root, self.bare.root)
        stand_in = Path(__file__).with_name("gh_stand_in.py")
        self._path = program_path(home, gh=f'exec "{sys.executable}" -S "{stand_in}" "$@"')
        self.set(pulls=[], artifacts=[], comments=[], pages=None)

    @property
    def state(self):
        return json.loads((self.home / "state.json").read_text())

    def set(self, **values):
        known = self.state if (self.home / "state.json").exists() else {}
        (self.home / "state.json").write_text(json.dumps(known | values))

    def push(self, branch, owner="team"):
        """Push to main or to pull request 7. Returns the run that this starts."""
        self.author.git("push", self.bare.root, branch)
        head = {"sha": self.author.git("rev-parse", branch), "label": f"{owner}:{branch}"}
        head["repo"] = {"full_name": f"{owner}/notes"}
        event = "push" if branch == "main" else "pull_request"
        if event == "pull_request":
            self.set(pulls=[{"number": 7, "state": "open", "head": head}])
        self.runs += 1
        run = {"id": self.runs, "event": event, "head_branch": branch, "head_sha": head["sha"]}
        return run | {"head_repository": head["repo"]}

    def build(self, run, action="synchronize"):
        """Like `report`, gives for each job that ran whether it passed."""
        event = {"number": 7, "action": action}
        github = {"event_name": run["event"], "event": event, "sha": run["head_sha"]}
        return self._run("pensieve.yml", github)

    def report(self, run):
        return self._run("pensieve-report.yml", {"event": {"workflow_run": run}})

    def close(self):
        self.set(pulls=[pull | {"state": "closed"} for pull in self.state["pulls"]])

    def _run(self, name, github):
        workflow = yaml.safe_load(self.author.read(f".github/workflows/{name}"))
        context = {"github": github | {"repository": "team/notes"}, "needs": {}, "steps": {}}
        results = {}
        for job_name, job in workflow["jobs"].items():
            condition, needs = job.get("if", "'always'").strip("${} "), job.get("needs", [])
            ready = all(results.get(n) for n in ([needs] if isinstance(needs, str) else needs))
            if (ready or "cancelled()" in condition) and holds(condition, _reader(context)):
                results[job_name] = self._run_job(workflow, job, context)
                context["needs"][job_name] = {"outputs": _expand(job.get("outputs", {}), context)}
        return results

    def _run_job(self, workflow, job, context):
        workspace, temp = (Folder(Path(tempfile.mkdtemp(dir=self.home))) for _ in range(2))
        context["runner"] = {"temp": str(temp.root)}
        for step in job["steps"]:
            options = _expand(step.get("with", {}), context)
            if "checkout" in step.get("uses", ""):
                depth = [] if options.get("fetch-depth") == "0" else ["--depth=1"]
                workspace.git("clone", *depth, self.bare.root.as_uri(), ".")
                workspace.git("switch", "--detach", context["github"]["sha"])
            elif "upload-artifact" in step.get("uses", ""):
                self.upload(options["name"], Path(options["path"]))
            elif "run" in step:
                declared = workflow["env"] | job.get("env", {}) | step.get("env", {})
                env = _expand(declared, context) | {
                    "PATH": self._path,
                    "RUNNER_TEMP": str(temp.root),
                    "GITHUB_BASE_REF": "main",
                    "GITHUB_SERVER_URL": self.home.as_uri(),
                    "GITHUB_OUTPUT": str(temp.write("output", "")),
                    "GITHUB_STEP_SUMMARY": str(temp.root / "step-summary"),
                    "STAND_IN": str(self.home),
                    "STAND_IN_PERMISSIONS": json.dumps(job.get("permissions", {})),
                }
                done = workspace.call(
                    "bash", "-eo", "pipefail", "-c", step["run"], env=env, code=None
                )
                print(step["name"], done.stdout, done.stderr, sep="\n")
                if done.returncode:
                    return False
                lines = temp.read("output").splitlines()
                context["steps"][step.get("id")] = {"outputs": dict(x.split("=", 1) for x in lines)}
        return True

    def upload(self, name, path):
        assert not any(set(each.name) & set('":<>|*?') for each in path.rglob("*"))
        stored = Path(tempfile.mkdtemp(dir=self.home))
        if path.is_dir():
            shutil.copytree(path, stored, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*"))
        else:
            shutil.copy(path, stored)
        artifact = {"id": stored.name, "name": name, "run": str(self.runs)}
        self.set(artifacts=[*self.state["artifacts"], artifact])


def _reader(context):
    return lambda name: reduce(lambda at, key: (at or {}).get(key, ""), name.split("."), context)


def _expand(values, context):
    read = _reader(context)
    return {
        name: re.sub(r"\$\{\{ (\S+) }}", lambda match: str(read(match[1])), str(value))
        for name, value in values.items()
    }


def run_gitlab_jobs(home, bare, commit, variables, *, manual=False):
    """Run the jobs whose rules hold. Returns, for each, its folder if it passed, or else None."""
    jobs = yaml.safe_load(bare.git("show", f"{commit}:.gitlab/pensieve.yml"))
    path, results = program_path(home, apk="true"), {}
    for name, own in jobs.items():
        job = jobs.get(own.get("extends"), {}) | own
        rules = (r for r in job.get("rules", []) if holds(r["if"], lambda v: variables.get(v[1:])))
        rule = next(rules, None)
        needs = [need if isinstance(need, str) else need["job"] for need in job.get("needs", [])]
        if (
            not rule
            or (rule.get("when") == "manual") != manual
            or None in (results.get(n, "") for n in needs)
        ):
            continue
        workspace = Folder(Path(tempfile.mkdtemp(dir=home)))
        if job["variables"].get("GIT_STRATEGY") != "none":
            workspace.git("clone", bare.root, ".")
            workspace.git("switch", "--detach", commit)
        for need in filter(results.get, needs):
            for kept in jobs[need]["artifacts"].get("paths", []):
                workspace.call("cp", "-R", results[need].root / kept, ".")
        env = variables | job["variables"] | {"PATH": path, "CI_PROJECT_DIR": str(workspace.root)}
        if "environment" in job:
            env["CI_ENVIRONMENT_ACTION"] = job["environment"].get("action", "start")
        else:
            env.pop("PENSIEVE_GITLAB_TOKEN", None)
        script = "\n".join(job["before_script"] + job["script"])
        done = workspace.call("sh", "-ec", script, env=env, code=None)
        print(name, done.stdout, done.stderr, sep="\n")
        workspace.call("sh", "-ec", "\n".join(job.get("after_script", [])), env=env)
        results[name] = None if done.returncode else workspace
    return results
