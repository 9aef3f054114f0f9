"""Real crashes, exported: the programs fault the same way with crashtool absent."""
import shutil
import signal
import subprocess

import pytest

from support.crashes import HANGING
from support.exports import build, export, in_one_line, parse_mail, prepare, program_in

SEGV, ABRT = signal.SIGSEGV, signal.SIGABRT
HANG_SECONDS = 10

# Each program's signal, and what its export must say to expect.
MAIN_CASES = {
    "index-from-earlier-kernel": (SEGV, "SIGSEGV while kernel deposit runs"),
    "escaped-particle": (SEGV, "SIGSEGV while kernel density runs"),
    "goto-into-barrier-loop": (ABRT, "SIGABRT while the driver compiles kernel smooth"),
    "printf-wide-vector": (SEGV, "SIGSEGV while kernel digest runs"),
    "image-write-rejected": (ABRT, "SIGABRT after clEnqueueWriteImage returns CL_INVALID_VALUE"),
    "sampler-bad-handle": (SEGV, "SIGSEGV inside clGetSamplerInfo"),
    "double-only-misaligned": (SEGV, "SIGSEGV while kernel evaluate_regular runs"),
}
CASES = {
    **MAIN_CASES,
    "array-take-wild-index": (SEGV, "SIGSEGV while kernel take runs"),
    "event-released-in-own-callback": (ABRT, "SIGABRT"),
    "guarded-barrier-in-uneven-loop": (None, "A hang"),
    "host-array-as-kernel-argument": (SEGV, "SIGSEGV"),
    "included-header-struct-mismatch": (SEGV, "SIGSEGV while kernel spacing runs"),
    "late-fault-after-long-run": (SEGV, "SIGSEGV while kernel walk runs"),
    "linked-units-disagree-on-signature": (ABRT, "SIGABRT"),
    "local-memory-over-limit": (ABRT, "SIGABRT"),
    "overrun-aborts-in-free": (SEGV, "SIGSEGV at a guard page"),
    "private-array-stack-overflow": (SEGV, "SIGSEGV while kernel shuffle_table runs"),
    "released-buffer-still-bound": (ABRT, "SIGABRT"),
    "released-event-in-wait-list": (ABRT, "SIGABRT"),
    "staging-freed-before-write": (SEGV, "SIGSEGV"),
    "user-event-never-set": (None, "A hang"),
}
PYTHON_CASES = ["array-take-wild-index", "double-only-misaligned", "sampler-bad-handle",
                "index-from-earlier-kernel", "goto-into-barrier-loop", "image-write-rejected",
                "overrun-aborts-in-free"]


def assert_faults_the_same_way(tool, name, format):
    """Gives the program, which crashtool has checked and which is then run without it."""
    ending, expectation = CASES[name]
    text = export(tool, format, check=True)
    assert f"Expect: {expectation}" in in_one_line(text)
    assert "It faulted that way in" in in_one_line(text), text[:1000]
    assert "crashtool" not in text

    command = prepare(tool, format, text)
    if name in HANGING:
        with pytest.raises(subprocess.TimeoutExpired):
            tool.execute(*command, timeout=HANG_SECONDS)
    else:
        tool.execute(*command, status=-ending)
    return text


@pytest.mark.parametrize("name", MAIN_CASES)
def test_reproducer_and_its_mail(minimized, name):
    tool = minimized(name)
    program = assert_faults_the_same_way(tool, name, "c")
    assert "This reproducer was compiled and run on PoCL" in in_one_line(program)
    assert len(program.splitlines()) <= (120 if name == "escaped-particle" else 90)
    assert max(map(len, program.splitlines())) <= 120

    message = parse_mail(export(tool, "mail"))
    shown = tool.json("show", "last")
    body = message.get_content()
    assert message["Subject"].startswith("[PoCL ") and message["Subject"].endswith(shown["title"])
    assert all(f"\n{part}" in f"\n{body}" for part in
               ["Fault: ", "Platform: ", "Device: ", "System: ", "Backtrace\n", "Reproducer\n"])
    assert "cc repro.c -o repro -lOpenCL && ./repro" in body
    assert program_in(message) == program
    assert f"```c\n{program}```\n" in export(tool, "markdown")


def test_mail_for_a_crash_outside_opencl(crashed):
    message = parse_mail(export(crashed("null-build-options"), "mail", check=True))
    body = message.get_content()
    assert "load_program" in message["Subject"]
    assert "build_options=0x0" in body
    assert "There is no reproducer: the crash lies outside OpenCL" in in_one_line(body)


def test_mail_after_triage_leads_with_the_cause(minimized):
    tool = minimized("image-write-rejected")
    tool.run("triage", "last")

    body = parse_mail(export(tool, "mail")).get_content()
    assert body.startswith("Cause: ") and "region[2]" in in_one_line(body.split("Blame:")[0])
    assert "\nBlame:    application\n" in body
    assert "\nDevices\n" in body and "reproduced" in body
    assert "It faulted that way in 3 of 3 runs." in in_one_line(body)


def test_new_reproducer_does_not_inherit_the_check_of_the_whole_trace(crashed):
    tool = crashed("image-write-rejected")
    assert "It faulted that way" in in_one_line(export(tool, "c", check=True))

    tool.run("minimize", "last")
    unchecked = export(tool, "c")
    assert "has not been built or run" in unchecked
    build(tool, unchecked)


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_whole_trace_as_c(crashed, name):
    assert_faults_the_same_way(crashed(name), name, "c")


@pytest.mark.slow
@pytest.mark.parametrize("format", ["c", "python"])
def test_an_access_far_outside_its_buffer_gets_a_wide_guard(minimized, format):
    tool = minimized("stride-into-mapped-memory")
    text = export(tool, format, check=True)
    assert "before_guard_page(" in text and "in 3 of 3" in in_one_line(text)
    tool.execute(*prepare(tool, format, text), status=-SEGV)


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", [name for name in CASES if name not in MAIN_CASES])
def test_reproducer_as_c(minimized, name):
    assert_faults_the_same_way(minimized(name), name, "c")


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", PYTHON_CASES)
def test_reproducer_as_python(minimized, name):
    assert_faults_the_same_way(minimized(name), name, "python")


def test_a_program_whose_first_runs_pass_is_tried_further(crashed):
    """The compiler adds code that ends the first two runs well."""
    tool = crashed("sampler-bad-handle")
    (tool.folder / "passing.c").write_text(f"""
        #include <fcntl.h>
        #include <unistd.h>
        __attribute__((constructor)) static void pass_twice(void) {{
            int runs = open("{tool.folder}/runs", O_WRONLY | O_CREAT | O_APPEND, 0600);
            if (write(runs, "", 1) && lseek(runs, 0, SEEK_CUR) <= 2)
                _exit(0);
        }}""")
    compiler = tool.folder / "bin" / "cc"
    compiler.parent.mkdir()
    compiler.write_text(f'#!/bin/sh\nexec {shutil.which("cc")} {tool.folder}/passing.c "$@"\n')
    compiler.chmod(0o755)

    text = export(tool, "c", check=True, env={"PATH": f"{compiler.parent}:{tool.env['PATH']}"})
    assert "faulted that way in 8 of 10 runs." in in_one_line(text)
