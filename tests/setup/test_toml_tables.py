import pytest

from pensieve_docs.agents.install.parts import TomlServer
from pensieve_docs.tools.admin.include.settings_file import IncludeTables

FIRST = '[[include]]\npath = "a"\n\n'
BETWEEN = "# Rules.\n[[guards]]\nforbid = '''\n[[include]]\n'''\nin = [\n  ['x'],\n]\n\n"
LAST = '[[ "include" ]]  # Old.\npath = "b"\n'


@pytest.mark.parametrize(
    ("position", "left"), [(0, BETWEEN + LAST), (1, FIRST + BETWEEN.removesuffix("\n"))]
)
def test_removing_a_table_leaves_the_others_and_their_comments(position, left):
    file = IncludeTables((FIRST + BETWEEN + LAST).encode(), "config.toml")
    file.remove([position])
    assert file.as_bytes().decode() == left


def test_an_update_moves_no_table():
    text = FIRST + BETWEEN + LAST
    file = IncludeTables(text.encode(), "config.toml")
    file.update(1, {"path": "c"})
    assert file.as_bytes().decode() == text.replace('"b"', '"c"')


def test_our_server_is_removed_however_it_is_spelled():
    ours = '[mcp_servers."pensieve"]\ncommand = "pensieve"\n\nargs = [\n"mcp"]\n'
    ours += "[mcp_servers.pensieve.env]\nA = '1'\n"
    theirs = "# Theirs.\n[mcp_servers.other]\ncommand = 'x'\n"
    data = f"\ufeff{ours}{theirs}".encode()
    assert TomlServer("config.toml", ()).applied(data) == f"\ufeff{theirs}".encode()
