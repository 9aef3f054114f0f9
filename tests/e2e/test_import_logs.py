"""Logs with no debugger's backtrace: shells, launchers, libraries that give up, and exceptions."""
import pytest

from support.traces import TRACES
from test_import import paste, shown

ENDINGS = {
    "Segmentation fault": "SIGSEGV",
    "Aborted": "SIGABRT",
    "Trace/breakpoint trap (core dumped)": "SIGTRAP",
    "./go.sh: line 5:  4120 Bus error               (core dumped) N=1 ./tiler a": "SIGBUS in tiler",
    "[1]+  Illegal instruction     bin/tiler": "SIGILL in tiler",
    "zsh: floating point exception  ./tiler": "SIGFPE in tiler",
    "[1]    4120 IOT instruction (core dumped)  ./tiler": "SIGABRT in tiler",
    "zsh: illegal hardware instruction  ./tiler": "SIGILL in tiler",
    "fish: Job 1, './tiler a' terminated by signal SIGSEGV (Address boundary error)":
        "SIGSEGV in tiler",
    "Memory fault(coredump)": "SIGSEGV",
    "Floating exception (core dumped)": "SIGFPE",
    "  × External command core dumped with SIGABRT (6)": "SIGABRT",
    "Bus error: 10": "SIGBUS",
    "Abort trap: 6": "SIGABRT",
    "Violación de segmento (`core' generado)": "SIGSEGV",
    "已放弃 (核心已转储)": "SIGABRT",
    "make: *** [Makefile:8: run] Segmentation fault": "SIGSEGV",
    "srun: error: node2: tasks 0-3: Aborted": "SIGABRT",
    "=   KILLED BY SIGNAL: 11 (Segmentation fault)": "SIGSEGV",
    "error: process didn't exit successfully: `tiler` (signal: 6, SIGABRT: abort)": "SIGABRT",
    "CalledProcessError: Command 'tiler' died with <Signals.SIGBUS: 7>.": "SIGBUS",
    "Process finished with exit code 139": "SIGSEGV",
    "1/1 Test #1: tiles ....***Exception: SegFault  0.10 sec": "SIGSEGV",
    "Program received signal SIGFPE: Floating-point exception - erroneous arithmetic": "SIGFPE",
    "traps: tiler[877] trap invalid opcode ip:7f52c1a4a35f sp:7ffd4e30 error:0": "SIGILL",
}


def import_each(tool, texts):
    for number, text in enumerate(texts):
        (tool.folder / str(number)).write_text(text)
    return tool.json("import", *map(str, range(len(texts))))


def test_each_shell_s_and_launcher_s_word_for_a_signal(tool):
    rows = import_each(tool, [f"loading tiles\n{ending}\n" for ending in ENDINGS])
    assert [row["title"] for row in rows] == list(ENDINGS.values())


GIVING_UP = {
    "blas: OpenCL error: clEnqueueNDRangeKernel: -54\nTILE_ASSERT: /src/cl.cpp:17: false\n"
    "zsh: abort  ./tiler": "SIGABRT after CL_INVALID_WORK_GROUP_SIZE from clEnqueueNDRangeKernel",
    "clFinish returned -36\n/src/cl.cpp:17: TILE_ASSERT(ok) failed":
        "SIGABRT after CL_INVALID_COMMAND_QUEUE from clFinish",
    "Error code: -5\nterminate called after throwing an instance of 'cl::Error'\n"
    "  what():  clEnqueueReadBuffer": "SIGABRT after CL_OUT_OF_RESOURCES from clEnqueueReadBuffer",
    "cudaMalloc failed: out of memory\ntiler: t.cu:9: int main(): Assertion `!error' failed.":
        "SIGABRT after CUDA_ERROR_OUT_OF_MEMORY from cudaMalloc",
    "OpenCL Error: Invalid Kernel Args when calling clEnqueueNDRangeKernel":
        "failure after CL_INVALID_KERNEL_ARGS from clEnqueueNDRangeKernel",
    "CUDA error: no kernel image is available for execution on the device":
        "failure after CUDA_ERROR_NO_BINARY_FOR_GPU",
    "LLVM ERROR: Cannot select: intrinsic %llvm.tile": "SIGABRT",
}


def test_a_library_that_gives_up_keeps_the_error_code_before_it(tool):
    rows = import_each(tool, [f"{text}\n" for text in GIVING_UP])
    assert [row["title"] for row in rows] == list(GIVING_UP.values())
    assert len({row["bucket"] for row in rows}) == len(rows)
    assert tool.json("show", rows[0]["id"])["fault"]["message"].endswith("cl.cpp:17: false")


@pytest.mark.parametrize("text", [
    "The job was Aborted by me, as a Bus error seemed likely.",
    "Does CL_OUT_OF_RESOURCES mean that I need more memory?",
    "The step was terminated by signal 15, and exited with exit code 137.",
    'Traceback (most recent call last):\n  File "a.py", line 1, in f\nOSError: invalid argument\n',
])
def test_words_that_only_sound_like_a_crash_are_refused(tool, text):
    assert "there is no crash" in tool.run("import", input=text, status=1).stderr


def test_a_code_in_a_debugger_s_frame_is_only_an_argument(tool):
    report = shown(tool, "#0  check (code=cudaErrorIllegalAddress, line=3) at tiler.cu:9\n")
    assert report["title"] == "crash in check"
    assert len(report["frames"][0]["arguments"]) == 2


def test_a_gpu_s_fault_takes_the_journal_s_backtrace_of_its_abort(tool):
    report = shown(tool, "Memory access fault by GPU node-1 on address (nil). Reason: Unknown.\n"
                         "[1]    877 IOT instruction (core dumped)  tiler\nAnd the journal:\n"
                         "Process 877 (tiler) of user 1000 dumped core.\n"
                         "Stack trace of thread 880:\n"
                         "#0  0x00007f52c36ac555 abort (libc.so.6 + 0x26555)\n")
    assert (report["title"], len(report["frames"])) == ("device fault in tiler", 1)


def test_the_time_of_a_crash_is_the_one_that_its_log_states(tool):
    for name, time in [("coredumpctl", 1740993164), ("apple-crash", 1740989564),
                       ("apple-ips", 1740989564)]:
        assert shown(tool, TRACES[f"made-up.{name}"].text)["time"] == time


def test_apple_s_translated_report_and_its_json_are_one_crash(tool):
    both = TRACES["made-up.apple-crash"].text + TRACES["made-up.apple-ips"].text
    assert len(paste(tool, both)) == 1


def test_an_ips_file_that_is_cut_short_keeps_its_frames(tool):
    text = TRACES["made-up.apple-ips"].text
    report = shown(tool, text[:text.index(b'"usedImages"')])
    assert report["title"] == "SIGSEGV in clFinish from add_tiles"


def test_both_forms_of_a_panic_share_a_bucket(tool):
    rows = [paste(tool, TRACES[name].text)[0] for name in ("rust-panic", "rust-panic-full")]
    assert rows[0]["bucket"] == rows[1]["bucket"]
