"""The sandbox's filter. Each call here is harmless, and is also made without the sandbox."""
import errno

import pytest

from support.drivers import DRIVERS
from support.handmade import Handmade, add_driver, replay

# The numbers are x86-64's. Null arguments make most of these fail, but never with ENOSYS.
CALLER = """
import ctypes, os, sys
libc = ctypes.CDLL(None, use_errno=True)
for call in sys.argv[1:]:
    sys.stdout.flush()
    if os.fork() == 0:
        me = os.getpid()
        numbers = [ctypes.c_long(int(word, 0)) for word in (call + ",0,0,0,0,0").split(",")]
        result = libc.syscall(*numbers[:7])
        if os.getpid() == me:
            print("answer", call, ctypes.get_errno() if result < 0 else 0, flush=True)
        os._exit(0)
    os.wait()
"""
FORBIDDEN = {
    "unshare(CLONE_NEWUSER)": "272,0x10000000", "clone(CLONE_NEWUSER)": "56,0x10000011",
    "clone3": "435", "setns": "308,-1", "mount": "165", "chroot": "161", "keyctl": "250,-1",
    "bpf": "321,-1", "perf_event_open": "298", "userfaultfd": "323,-1", "io_uring_setup": "425",
    "socket(AF_VSOCK)": "41,40,-1", "socket(AF_NETLINK)": "41,16,-1",
}
FOR_GPUS = {"ioctl": "16,-1", "mmap": "9", "socket(AF_UNIX)": "41,1,1", "shmctl": "31,-1",
            "memfd_create": "319", "eventfd2": "290", "sched_setaffinity": "203"}


def refused(tool, calls, *options):
    if tool.execute("uname", "-m").stdout.strip() != "x86_64":
        pytest.skip("the system calls are numbered for x86-64")

    program = "import sys; sys.argv[1:] = %r; exec(%r)" % (list(calls.values()), CALLER)
    done = tool.run("debug", "last", *options, "--", "-batch", "-ex", f"python {program}",
                    status=None)
    answers = dict(line.split()[1:] for line in done.stdout.splitlines()
                   if line.startswith("answer"))
    return {name for name, call in calls.items() if int(answers[call]) == errno.ENOSYS}


def test_namespaces_and_rare_kernel_interfaces_are_refused_and_what_gpus_need_is_not(tool):
    Handmade().store(tool, {"signal": 11, "place": "call"})
    assert refused(tool, FORBIDDEN | FOR_GPUS) == set(FORBIDDEN)

    in_every_kernel = {"unshare(CLONE_NEWUSER)", "clone(CLONE_NEWUSER)", "mount", "chroot"}
    assert not refused(tool, FORBIDDEN, "--no-sandbox") & in_every_kernel


@pytest.mark.slow
@pytest.mark.parametrize("driver", DRIVERS)
def test_each_driver_builds_and_runs_a_kernel_under_the_filter(tool, driver):
    trace = Handmade()
    kernel = trace.kernel("k", "kernel void k(global int *v) { v[0] = 1; }")
    trace.launch(kernel, trace.buffer(4, bytes(4)))
    add_driver(tool, driver)
    assert replay(trace.store(tool), "-d", driver)["outcome"] == "passed"
