"""As much of `gh` as our workflows call, answering from a folder instead of GitHub."""

import argparse
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qsl

HOME = Path(os.environ["STAND_IN"])
GRANTED = json.loads(os.environ["STAND_IN_PERMISSIONS"])
state = json.loads((HOME / "state.json").read_text())


def require(scope, level):
    if GRANTED.get(scope) not in (level, "write"):
        sys.exit(f"HTTP 403: the job lacks {scope}: {level}")


def is_asked_for(pull, query):
    has_head = query.get("head") in (None, pull["head"]["label"])
    return has_head and query["state"] in ("all", pull["state"])


def api(method, route, query, body):
    scope = {"issues": "pull-requests", "pulls": "pull-requests"}.get(route[0], route[0])
    require(scope, "read" if method == "GET" else "write")
    named = [each for each in state["artifacts"] if each["name"] == query.get("name")]
    match method, *route:
        case "GET", "pulls":
            return [pull for pull in state["pulls"] if is_asked_for(pull, query)]
        case "GET", "actions", "runs", run, "artifacts":
            return {"total_count": sum(each["run"] == run for each in named)}
        case "GET", "actions", "artifacts":
            return {"artifacts": named}
        case "DELETE", "actions", "artifacts", id_:
            state["artifacts"] = [each for each in state["artifacts"] if each["id"] != id_]
        case "GET", "issues", _, "comments":
            return state["comments"]
        case "POST", "issues", _, "comments":
            author = {"login": "github-actions[bot]"}
            state["comments"].append({"id": len(state["comments"]), "user": author} | body)
        case "PATCH", "issues", "comments", id_:
            state["comments"][int(id_)] |= body
        case "GET", "pages" if state["pages"]:
            return state["pages"]
        case "POST", "pages", "builds":
            state["pages"]["builds"] += 1
        case _:
            sys.exit(f"HTTP 404: {method} {route}")
    return None


parser = argparse.ArgumentParser()
parser.add_argument("words", nargs="+")
parser.add_argument("--method", default="GET")
parser.add_argument("-f", action="append", default=[])
for flag in ("--jq", "--input", "--name", "--dir"):
    parser.add_argument(flag)
for flag in ("--paginate", "--silent"):
    parser.add_argument(flag, action="store_true")
call = parser.parse_intermixed_args()

match call.words:
    case ["auth", "setup-git"]:
        require("contents", "write")
    case ["run", "download", run]:
        require("actions", "read")
        (found,) = (a for a in state["artifacts"] if (a["run"], a["name"]) == (run, call.name))
        shutil.copytree(HOME / found["id"], call.dir)
    case ["api", url]:
        path, _, text = url.removeprefix(f"repos/{os.environ['GH_REPO']}/").partition("?")
        query = dict(parse_qsl(text)) | dict(field.split("=", 1) for field in call.f)
        body = json.loads(Path(call.input).read_bytes()) if call.input else None
        answer = json.dumps(api(call.method, path.split("/"), query, body))
        if call.method != "GET":
            (HOME / "state.json").write_text(json.dumps(state))
        if not call.silent:
            subprocess.run(["jq", "-rc", call.jq or "."], input=answer, text=True, check=True)
    case _:
        sys.exit(f"unknown command: {call.words}")
