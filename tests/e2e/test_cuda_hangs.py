"""The loop that a CUDA thread stays in, found on `ptx`."""
import re
import sys

import pytest

from support.cuda import ON_PTX, PROGRAMS
from support.faults import line_of, only_report

HANGS = PROGRAMS / "hangs_pycuda.py"
SLOW, EXHAUSTIVE = pytest.mark.slow, pytest.mark.exhaustive

ENDLESS = "Loop with no end"
REPEATS = "Loop that repeats its values"
GOES_ON = "Loop that goes on"

# Each is the body of a loop that goes on while %p1 holds. %rd1 points to zeros.
LOOPS = {
    "no_condition": ("setp.eq.u32 %p1, 0, 0;", ENDLESS),
    "idle_counter": ("add.u32 %r2, %r2, 1; setp.eq.u32 %p1, %r1, 0;", ENDLESS),
    "cycle": ("add.u32 %r1, %r1, 2; and.b32 %r1, %r1, 255; setp.ne.u32 %p1, %r1, 7;", ENDLESS),
    "steady_load": ("ld.global.u32 %r1, [%rd1]; setp.eq.u32 %p1, %r1, 0;", ENDLESS),
    "volatile_load": ("ld.volatile.global.u32 %r1, [%rd1]; setp.eq.u32 %p1, %r1, 0;", REPEATS),
    "load_and_store": ("add.u32 %r2, %r2, 1; shr.u32 %r3, %r2, 30; st.global.u32 [%rd1], %r3;"
                       "ld.global.u32 %r1, [%rd1]; setp.eq.u32 %p1, %r1, 0;", REPEATS),
    "counter": ("add.u32 %r1, %r1, 1; setp.ne.u32 %p1, %r1, 0;", GOES_ON),
    "hidden_counter": ("add.u32 %r2, %r2, 1; shr.u32 %r1, %r2, 30; setp.eq.u32 %p1, %r1, 0;",
                       GOES_ON),
    "guarded_exit": ("add.u32 %r2, %r2, 1; setp.eq.u32 %p2, %r2, 0; @%p2 mov.u32 %r1, 1;"
                     "setp.eq.u32 %p1, %r1, 0;", GOES_ON),
}
KERNEL = """.version 8.0
.target sm_90
.address_size 64
.global .u32 flag;
.visible .entry spin(.param .u32 unused)
{
    .reg .pred %p<3>;
    .reg .b32 %r<4>;
    .reg .b64 %rd<2>;
    mov.u64 %rd1, flag;
    mov.u32 %r1, 0;
    mov.u32 %r2, 0;
again:
    BODY
    @%p1 bra again;
    ret;
}
"""
KERNEL_THAT_CALLS = """.version 8.0
.target sm_90
.address_size 64
.func _ZN4tree7descendEv()
{
again:
    bra again;
}
.visible .entry memset(.param .u32 unused)
{
    call _ZN4tree7descendEv, ();
    ret;
}
"""


def launch_loop(tool, body, *flags, **how):
    (tool.folder / "spin.ptx").write_text(KERNEL.replace("BODY", body))
    return tool.record(sys.executable, PROGRAMS / "launch_image.py", "spin.ptx", "spin",
                       flags=[*ON_PTX, *flags], **how)


def diagnosed(tool):
    return tool.json("triage", "last", "--no-minimize", "--no-experiments")


@pytest.mark.parametrize("name", LOOPS)
def test_a_loop_is_called_endless_only_where_nothing_can_end_it(tool, name):
    body, verdict = LOOPS[name]
    done = launch_loop(tool, body, env={"CRASHTOOL_PTX_MOST_TURNS": "10000"}, status=1)
    assert re.search(r"Loop [a-z ]+", done.stderr)[0].startswith(verdict)


@SLOW
def test_a_hang_in_ptx_alone_gets_its_thread(tool):
    launch_loop(tool, LOOPS["cycle"][0], "--hang-timeout", "2")
    found = diagnosed(tool)

    assert only_report(tool)["title"] == "hang in kernel spin"
    assert (found["rule"], found["blame"]) == ("hang", "application")
    assert "In kernel spin, thread 0 of block 0 never leaves the loop" in found["cause"]


@SLOW
def test_a_backtrace_on_ptx_has_the_names_of_the_kernel_and_its_functions(tool):
    (tool.folder / "calls.ptx").write_text(KERNEL_THAT_CALLS)
    tool.record(sys.executable, PROGRAMS / "launch_image.py", "calls.ptx", "memset",
                flags=[*ON_PTX, "--hang-timeout", "2"])

    functions = [frame.get("function") for frame in tool.json("show", "last")["frames"]]
    assert functions[functions.index("memset") - 1] == "tree::descend"


@SLOW
def test_a_time_out_of_a_loop_that_ends_blames_nobody(tool):
    launch_loop(tool, "add.u32 %r1, %r1, 1; setp.ne.u32 %p1, %r1, 100000;",
                env={"CRASHTOOL_PTX_MOST_TURNS": "10000"}, status=1)
    found = diagnosed(tool)

    assert (found["rule"], found["blame"]) == ("hang", "unknown")
    assert "Kernel spin ran longer than the driver allows" in found["cause"]


@pytest.mark.parametrize("name, blame, words, statement, thread", [
    pytest.param("cycle", "application", ["never leaves", "element 700 of `parents`"],
                 "int node = i", 700, marks=SLOW),
    pytest.param("small_step", "application", ["never leaves", "the value 1000"],
                 "x += step", 0, marks=EXHAUSTIVE),
    pytest.param("zero_stride", "application", ["never leaves", "`last` (which is 0)"],
                 "stride /= 2", 0, marks=EXHAUSTIVE),
    pytest.param("held_lock", "unknown", ["does not leave", "element 0 of `lock`"],
                 "atomicCAS", 0, marks=EXHAUSTIVE),
    pytest.param("full_table", "unknown", ["does not leave", "what other threads write"],
                 "&table[slot]", 64, marks=EXHAUSTIVE),
    pytest.param("narrow_counter", "unknown", ["is still in the loop"],
                 "round < rounds", 0, marks=EXHAUSTIVE),
    pytest.param("huge_count", "unknown", ["is still in the loop"],
                 "i < count", 0, marks=EXHAUSTIVE),
])
def test_a_hang_in_pycuda_gets_its_loop(tool, pycuda, name, blame, words, statement, thread):
    tool.record(pycuda, HANGS, name, flags=[*ON_PTX, "--hang-timeout", "3"])
    found, shown = diagnosed(tool), tool.json("show", "last")

    assert (found["rule"], found["blame"]) == ("hang", blame)
    assert [word for word in words if word not in found["cause"]] == [], found["cause"]
    assert statement in shown["location"]["statement"]
    assert shown["work_item"] == [thread]
    assert shown["caller"]["line"] == line_of(HANGS, f"  # {name}")


@SLOW
def test_a_launch_shows_its_values_in_their_types(tool, pycuda):
    tool.record(pycuda, HANGS, "small_step", flags=[*ON_PTX, "--hang-timeout", "3"])
    shown = tool.json("show", "last")

    assert "1000.0f, 1001.0f, 1e-05f}" in shown["call_at_fault"]["text"]
    assert "1000.0f, 1001.0f, 1e-05f}" in shown["last_calls"][-1]["text"]
