"""The lines that an edit took out of a file. A cold doctor asks this of every edit in the log."""

from collections import Counter

_FIRST_STRIDE = 4096  # Bytes that are compared at once. It doubles while they are the same.
_BLOCK = 256  # Bytes. A stretch this short that differs is compared line by line.
_LINE_BREAK = ord("\n")
_REACH = 1500  # Bytes that a block is looked for beyond where it can be expected.
_LARGEST_INSERTION = 2**15  # Bytes. Without a limit, a file that is rewritten takes quadratic time.


def lost_lines(old: bytes, new: bytes) -> bytes:
    """Return the lines of `old` that `new` has not as often, each once."""
    only_old, only_new = _without_shared_blocks(old, new)
    if not only_old:
        return b""
    was, now = Counter(only_old.split(b"\n")), Counter(only_new.split(b"\n"))
    return b"\n".join([line for line, count in was.items() if count > now.get(line, 0)])


def _without_shared_blocks(old: bytes, new: bytes) -> tuple[bytes, bytes]:
    """Drop from both sides the runs of whole lines that they share, which is most of a file.

    Splitting a file into lines costs many times as much. A run that is overlooked costs only time.
    """
    only_old, only_new = [], []
    old_at = new_at = 0  # Each is at the start of a line.
    stride = _FIRST_STRIDE
    lines_end = old.rfind(b"\n") + 1
    uncopied = memoryview(old)
    while old_at < lines_end:
        end = old.find(b"\n", old_at + stride) + 1 or lines_end
        block = uncopied[old_at:end]
        if new.startswith(block, new_at):
            new_at += end - old_at
            stride *= 2
        elif stride > _BLOCK:
            stride //= 4
            continue
        else:
            growth = max(0, (len(new) - new_at) - (len(old) - old_at))
            expected = new_at + min(growth, _LARGEST_INSERTION)
            found = new.find(block, new_at, expected + len(block) + _REACH)
            if found > 0 and new[found - 1] == _LINE_BREAK:
                only_new.append(new[new_at:found])
                new_at = found + len(block)
                stride = _FIRST_STRIDE
            else:
                only_old.append(block)
        old_at = end
    return b"".join([*only_old, old[lines_end:]]), b"".join([*only_new, new[new_at:]])
