import os
import signal
import sys

import pytest

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="needs fork and two cores"
)

# In a process of its own, because pytest's threads rule out forking.
SCRIPT = """
import os, signal, time
from pensieve_docs.system.parallel import imap

parent = os.getpid()

def work(number):
    time.sleep(0.004)
    in_helper = os.getpid() != parent
    {fault}
    return number, in_helper

results = list(imap(work, range(200)))
print([number for number, _ in results] == list(range(200)), any(each for _, each in results))
"""


@pytest.mark.parametrize(
    ("fault", "helped"),
    [
        ("", True),
        ("assert not in_helper", False),
        ("in_helper and number > 100 and os.kill(os.getpid(), signal.SIGKILL)", True),
    ],
)
def test_every_result_comes_in_order_whatever_becomes_of_a_helper(folder, fault, helped):
    result = folder.call(sys.executable, "-c", SCRIPT.format(fault=fault))
    assert (result.stdout, result.stderr) == (f"True {helped}\n", "")


def test_a_helper_does_not_outlive_a_killed_parent(folder):
    fault = "in_helper and os.getppid() == parent and os.kill(parent, signal.SIGKILL)"
    endless = SCRIPT.format(fault=fault).replace("200", "1_000_000")
    # This returns only when every process that holds the output's pipe has ended.
    folder.call(sys.executable, "-c", endless, code=-signal.SIGKILL)


@pytest.mark.parametrize(("fault", "helped"), [("", True), ("assert not in_helper", False)])
def test_a_job_beside_ours_is_done_once_whatever_becomes_of_its_helper(folder, fault, helped):
    script = f"""
import os
from pensieve_docs.system.parallel import meanwhile

parent = os.getpid()

def job():
    in_helper = os.getpid() != parent
    {fault}
    print(in_helper, flush=True)

with meanwhile(job) as started:
    started.result()
    print("done")
"""
    assert folder.call(sys.executable, "-c", script).stdout == f"{helped}\ndone\n"
