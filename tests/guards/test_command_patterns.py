"""The language of commands, on lines as agents type them."""

import random

import pytest

from pensieve_docs.guards.command_patterns import matches
from pensieve_docs.text.command_line import commands_in
from pensieve_docs.text.command_line.written_files import written_by

# A pattern, the lines that run it, and those that only look so.
CASES = {
    "yarn {add,remove}": (
        [
            "if ! yarn add x; then echo no; fi",
            "while read -r p; do yarn add $p; done < list",
            "case $1 in a|b) yarn add x;; *) true;; esac",
            "f() { yarn add x; }; f",
            "function f { yarn add x; }",
            "echo `yarn add x`",
            "cat <<EOF\n$(yarn add x)\nEOF",
            "cat <<EOF | sh\nyarn add x\nEOF",
            "echo 'yarn add x' | bash",
            "bash <<< 'yarn add x'",
            "bash -euo pipefail -c 'yarn add x'",
            "eval 'yarn add x'",
            "diff <(yarn add x) y",
            "find . -name package.json -execdir yarn add x \\;",
            "ls | xargs -I{} sh -c 'cd {} && yarn add x'",
            "sudo -u web env A=1 timeout -s KILL 5m corepack yarn@4 --cwd web add x",
            "npx -y yarn remove x",
            "mise exec node@20 -- yarn add x",
            "tool=yarn; $tool add x",
            "\\yarn 'add' x",
            "2>/dev/null yarn add x",
            "echo a#b; yarn add x\r\n",
            "echo $((1 << 2))\nyarn add x",
            "trap 'yarn add x' EXIT",
            "cmd /c YARN.cmd add x",
        ],
        [
            "yarn add --help",
            "yarn --silent run add",
            "yarn --cwd add test",
            "yarn why add",
            "yarn add-types",
            "cat <<'EOF'\n$(yarn add x)\nEOF",
            "cat <<-EOF\n\tyarn add x\n\tEOF",
            'echo "\\$(yarn add x)" \\; yarn add x',
            "words=(yarn add x)",
            "[[ a && yarn == add ]]",
            "bash run.sh <<EOF\nyarn add x\nEOF",
            "ssh host yarn add x",
            "docker run node yarn add x",
            "python -c 'yarn' add",
            "yarn add 'unclosed",
        ],
    ),
    "reboot": (["nohup reboot &"], ["case $1 in\n reboot) echo;;\n (halt|reboot) ;;\nesac"]),
    "sudo": (["time sudo ls"], ["echo sudo"]),
    "pytest": (["uv run --with x pytest", "python3.12 -W error -m pytest"], ["uv add pytest"]),
    "python -m pytest": (["python -B -m pytest -x"], ["python -m mypy pytest"]),
    "rails db:{drop,reset}": (["bundle exec rails db:drop", "bin/rails db:reset"], ["rails db"]),
    "git add {.,-A}": (["git add src ./", "git add -Av"], ["git add .env ./a", "git diff ."]),
    "git push *:main": (["git push origin fix/a:main"], ["git push origin main:other"]),
    "git push origin main": (["git push -u origin main"], ["git push origin main-2"]),
    "git checkout -- .": (["git checkout HEAD -- a ."], ["git checkout -- a"]),
    "git stash": (
        ["git -P stash"],
        ["git --no-pager grep stash", "git -C stash status", "git -P log stash"],
    ),
    "git commit -n": (["git commit -nm x"], ["git commit -m -n", "git commit -mnew -uno"]),
    "git clean -fd": (["git clean -d -f", "git clean -xdf"], ["git clean -nd"]),
    "rm -rf /": (["rm -fr a /"], ["rm -rf /tmp/a"]),
    "rm -r /*": (["rm -r /usr"], ["rm -r /tmp/a"]),
    "kubectl delete -n prod": (["kubectl delete po a -n prod"], ["kubectl delete po -n dev prod"]),
    "cargo build --profile=lto": (["cargo build --profile lto"], ["cargo build --profile=dev"]),
    "docker compose rm -v": (["docker compose -f a.yml rm -fv"], ["docker compose -f rm up -v"]),
    "go test -r": ([], ["go test -race"]),
    "terraform apply -auto-approve": (["terraform apply -auto-approve=true"], ["terraform apply"]),
    "make deploy": (["make -j4 ENV=prod deploy", "make build deploy"], ["make -C deploy test"]),
    "mvn deploy -DskipTests": (
        ["mvn clean deploy -DskipTests=true"],
        ["mvn -pl deploy test -DskipTests", "mvn deploy -DskipTests=false"],
    ),
    "cargo update": (["cargo --color never update"], ["cargo -v test update", "cargo update -h"]),
    "terraform destroy": (["aws-vault exec a -- terraform destroy"], ["terraform destroy -help"]),
    "mix ecto.drop": (["mix ecto.drop"], ["mix help ecto.drop"]),
    "df": (["df -h", "time { df; }"], []),
    "git rebase -i": (["git rebase -i main"], ["git rebase -Xtheirs main"]),
    "prisma db push": (
        ["pnpm -w prisma db push", "yarn workspace api prisma db push", "bun run prisma db push"],
        ["pnpm add prisma db push", "pnpm --filter prisma db push"],
    ),
    "rm": (["pnpm exec rm a"], ["pnpm rm a"]),
    "uv run pytest": (
        ["uv run python -m pytest", "uv run --no-sync -- pytest"],
        ["uv run mypy pytest", "uv tool run pytest", "pytest"],
    ),
    "pip{,3} install": (["pip3 install a", "pip3.12 install a"], ["pipx install a"]),
    "{npm install,yarn}": (["yarn", "npm install"], ["npm test"]),
    "./tools/ship.sh": (
        ["cd tools && ./ship.sh", ". tools/ship.sh"],
        ["(cd tools); ./ship.sh", "mytools/ship.sh"],
    ),
}


def runs(pattern, line, **options):
    return any(matches(pattern, command) for command in commands_in(line, **options))


@pytest.mark.parametrize("pattern", CASES)
def test_lines_that_run_a_command_and_their_look_alikes(pattern):
    running, innocent = CASES[pattern]
    assert [line for line in running + innocent if runs(pattern, line)] == running


def test_powershell():
    running = [
        r"& 'C:\Program Files\nodejs\npm.cmd' install",
        "$out = npm `\n install",
        r"cd web\; if ($?) { npm install }",
        "Get-Item * | ForEach-Object { npm install $_ }",
        'Write-Host "a $(npm install)"',
    ]
    innocent = ["<# npm install #> ls", "@'\nnpm install\n'@ > a", 'echo "a`"; npm install"']
    found = [line for line in running + innocent if runs("npm install", line, powershell=True)]
    assert found == running


@pytest.mark.parametrize(
    ("line", "written"),
    [
        ("echo a > new 2>&1 2>> log", "new log"),
        ("sed -i.bak -e s/a/b/ gen/a.go", "gen/a.go"),
        ("sed -i '' s/a/b/ gen/*.go", "gen/a.go"),
        ("perl -pi -e s/a/b/ x", "x"),
        ("(cd gen && rm a.go); touch -r gen/a.go b", "gen/a.go b"),
        ("rm -r gen", "gen gen/a.go"),
        ("cp gen/a.go b; cp b gen", "b gen/b"),
        ("git mv gen/a.go b", "b gen/a.go"),
        ("cat a | sudo tee -a gen/{b,c}", "gen/b gen/c"),
        ('for f in gen/*.go; do sed -i s/a/b/ "$f"; done', "gen/a.go"),
        ("find gen -name '*.go' -delete", "gen/a.go"),
        ("find gen -iname '*.c' -delete; find gen -type l -delete; find gen -size 0 -delete", ""),
        ("find gen -exec grep -q a {} ';' -delete; git rm -n gen/a.go", ""),
        ("export F=a.go; git -C gen rm $F", "gen/a.go"),
        ("apply_patch <<'E'\n*** Begin Patch\n*** Update File: gen/a.go\nE", "gen/a.go"),
        ("sed -n 1p gen/a.go; protoc --go_out=gen; git rm --cached gen/a.go", ""),
        ("echo '>' a; [[ a > b ]]; echo > $OUT/a.go; perl -Ilib a b", ""),
    ],
)
def test_the_files_that_a_line_writes(folder, line, written):
    folder.write("gen/a.go", "")
    paths = [path for each in commands_in(line) for path in written_by(each, str(folder.root))]
    assert paths == [str(folder.root / path) for path in written.split()]


def test_powershell_paths(folder):
    line = r"Set-Content -Value a -Path src\pay.py; 'a' | Out-File src\b.py; echo a > $null"
    commands = commands_in(line, powershell=True)
    paths = [path for each in commands for path in written_by(each, str(folder.root))]
    assert paths == [str(folder.root / "src/pay.py"), str(folder.root / "src/b.py")]


def test_any_line_is_read_or_given_up(folder):
    pieces = [*"\"'`\\$(){}<>|&;#\n  =@", "<<E", "\nE\n", "case", " in ", "bash -c ", "cd ", "a"]
    pieces += ["find ", " -exec ", "sudo ", "cp ", "for ", "then ", "eval ", "uv ", "-", "[[ "]
    seeded = random.Random(1)
    read = 0
    for number in range(3000):
        line = "".join(seeded.choices(pieces, k=seeded.randrange(12)))
        for command in commands_in(line, powershell=number % 3 == 0):
            read += 1
            assert not matches("zip -r", command)
            written_by(command, str(folder.root))
    assert read > 500


@pytest.mark.parametrize(
    "piece", ["$(", "sudo ", "eval ", "find -exec ", "a=$a$a;", "cd a;", "-a "]
)
def test_a_long_line_needs_no_deep_recursion(piece):
    assert not runs("git a b c d", f"{piece * 5000} git {'-x a ' * 5000}")
