"""Programs start under `run` whatever static TLS their libraries have, and are still recorded."""
import shutil

import pytest

from support.faults import SEGV, SOURCES, built, endings, only_report, trace_text
from test_ways_in import loader  # noqa: F401

KEEP = "-Wl,--no-as-needed"
RUNTIMES = {
    "jemalloc": [KEEP, "-ljemalloc"],
    "thread": ["-fsanitize=thread"],
    "leak": ["-fsanitize=leak"],
    "address": ["-fsanitize=address"],
}


def storage(crashes, size, alignment=16):
    return built(crashes, "thread-storage.c", "-shared", "-fPIC", f"-DSIZE={size}",
                 f"-DALIGNMENT={alignment}")


def started_by(tool, parent, *command):
    line = " ".join(map(str, command))
    if parent == "make":
        (tool.folder / "Makefile").write_text(f"all:\n\t@{line}\n")
        return ["make", "-s"]
    return ["sh", "-c", f"{line}; exit $?"] if parent == "sh" else command


@pytest.mark.parametrize("parent", ["run", "sh", pytest.param("make", marks=pytest.mark.slow)])
@pytest.mark.parametrize("runtime", [
    pytest.param(name, marks=[pytest.mark.slow] if name == "jemalloc" else []) for name in RUNTIMES
])
def test_a_crash_under_an_allocator_or_a_sanitizer_is_captured(tool, crashes, runtime, parent):
    program = built(crashes, "endings.c", "-lOpenCL", "-pthread", *RUNTIMES[runtime])
    command = started_by(tool, parent, program, "write_badly")

    assert tool.record(*command).returncode == tool.execute(*command).returncode != 0
    report = only_report(tool)
    assert report["title"] == "SIGSEGV in write_badly"
    assert '"clCreateContext"' in trace_text(tool)


@pytest.mark.parametrize("sanitizer", ["address", "leak", "thread"])
def test_a_sound_program_still_passes_its_sanitizer(tool, crashes, sanitizer):
    program = built(crashes, "runs-a-kernel.c", "-lOpenCL", *RUNTIMES[sanitizer])

    # PoCL's compiler leaks, so the kernel must come from its cache.
    tool.execute(program)
    tool.execute(program, status=0)
    assert tool.record(program, status=0).stderr == ""


def test_a_program_with_many_libraries_that_have_tls_can_open_more(tool):
    (tool.folder / "small.c").write_text("static __thread int n; int next(void) { return ++n; }")
    tool.execute("cc", "-shared", "-fPIC", "small.c", "-o", "small.so", status=0)
    copies = [shutil.copy(tool.folder / "small.so", tool.folder / f"{n}.so") for n in range(70)]

    opens = "import ctypes, sys; print(sum(ctypes.CDLL(path).next() for path in sys.argv[1:]))"
    done = tool.record("env", "LD_PRELOAD=" + ":".join(map(str, copies[:25])), "/usr/bin/python3",
                       "-c", opens, *copies, status=0)
    assert done.stdout == "70\n"


@pytest.mark.slow
def test_rustc_starts(tool):
    if not shutil.which("rustc"):
        pytest.skip("rustc is not installed")
    assert tool.record("sh", "-c", "rustc --version", status=0).stdout.startswith("rustc ")


@pytest.mark.parametrize("size, alignment", [(1000, 16), (1700, 16), (64 << 20, 64), (8192, 4096)])
def test_a_program_starts_as_it_would_unrecorded(tool, crashes, size, alignment):
    program = tool.folder / "program"
    tool.execute("cc", "-g", SOURCES / "endings.c", "-o", program, "-lOpenCL", "-pthread", KEEP,
                 storage(crashes, size, alignment), storage(crashes, 900), status=0)
    command = ["sh", "-c", 'ulimit -s 200000; exec "$0" write_badly', program]

    plain = tool.execute(*command, status=SEGV)
    assert tool.record(*command, status=SEGV).stdout == plain.stdout != ""
    assert only_report(tool)["title"] == "SIGSEGV in write_badly"


def test_a_script_keeps_its_name_and_its_children_their_own_room(tool, crashes):
    script = tool.folder / "script"
    script.write_text('#!/bin/sh -e\necho "$GLIBC_TUNABLES"\n')
    script.chmod(0o700)
    library = storage(crashes, 1 << 20)
    command = ["env", f"LD_PRELOAD={library}", script, "", "a b"]

    start, tunables = tool.record(*command, status=0).stdout.splitlines()
    assert start == tool.execute(*command, status=0).stdout.splitlines()[0]
    assert tunables + "\n" == tool.record(script, status=0).stdout


def test_the_users_tunables_hold(tool, crashes):
    late = storage(crashes, 100_000)
    opens = ["/usr/bin/python3", "-c", f"import ctypes; ctypes.CDLL('{late}')"]
    settings = {"GLIBC_TUNABLES": "glibc.rtld.optional_static_tls=0x20000"}
    tool.record("env", f"LD_PRELOAD={storage(crashes, 1 << 20)}", *opens, env=settings, status=0)


@pytest.mark.parametrize("way", ["linked", "name", "path"])
def test_any_loader_is_still_caught_after_a_restart(tool, crashes, loader, way):  # noqa: F811
    command = [endings(crashes), "write_badly"] if way == "linked" else [
        built(crashes, "finds-opencl-itself.c"), loader if way == "path" else "libOpenCL.so.1"]
    tool.record("env", f"LD_PRELOAD={storage(crashes, 1 << 20)}", *command, status=SEGV)

    only_report(tool)
    assert trace_text(tool).count('"clCreateContext"') == 1
