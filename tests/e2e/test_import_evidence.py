"""A pasted crash claims only what its text shows, keeps its last words, and is no other crash."""
import pytest

from support import mangling
from test_import import paste, shown

JOURNAL = """\
Mar 03 09:12:44 bench systemd-coredump[931]: Process 877 (tiler) of user 1000 dumped core.

        Stack trace of thread 880:
        #0  0x00007f52c1a4a35f n/a (libpocl.so.2 + 0x4a35f)
        #1  0x00007f52c2601f24 clFinish (libOpenCL.so.1 + 0x7f24)
        #2  0x000055e0806ab1d9 _ZN5tiler5flushEv (/opt/tiler/tiler + 0x51d9)
        #3  0x00007f52c3fc6154 start_thread (libc.so.6 + 0x71154)

        Stack trace of thread 877:
        #0  0x00007f52c3fc2fcc __futex_abstimed_wait_common (libc.so.6 + 0x6dfcc)
        #1  0x00007f52c3fc569e pthread_cond_wait@@GLIBC_2.3.2 (libc.so.6 + 0x7069e)
        #2  0x000055e0806aa100 main (/opt/tiler/tiler + 0x4100)
"""
CUT_BY_PAGER = """\
tiler: clEnqueueReadBuffer: -5 (error)
TILE_CHECK: /src/tiler/read.cpp:88: done

systemd-coredump[931]: Process 877 (tiler) of user 1000 dumped core.
        Stack trace of thread 877:
        #0  0x00007f52c36ac555 abort (libc.so.6 + 0x26555)
        #1  0x00007f52c218907b n/a (/opt/tiler/libtiles.so + 0x2>
        #2  0x00007f52c21891aa _ZN5tiler19read_all_of_the_ti>
"""
LIBRARY_AFTER_AT = """\
tiler caught a segmentation fault:
#0  0x00007f52c6b4ab22 in  () at /opt/tiler/tiler
#1  0x00007f52c68906a0 in <signal handler called> () at /lib/libc.so.6
#2  0x00007f529cd2d217 in  () at /lib/libigc.so.1
#3  0x00007f52a9a11c40 in  () at /lib/intel-opencl/libigdrcl.so
#4  0x00007f52c6b51447 in compile_tiles () at /opt/tiler/tiler
"""
ROCM = ("$ ./tiler\n"
        "Memory access fault by GPU node-2 (Agent handle: 0x5600aa01) on address 0x7f00d000. "
        "Reason: Page not present or supervisor privilege.\nAborted (core dumped)\n")
STOP = "Program received signal SIGSEGV, Segmentation fault.\n"
ABORT = ("Program received signal SIGABRT, Aborted.\n"
         "#0  0x00007ffff7a4247f in abort () from /lib/libc.so.6\n"
         "#1  0x0000555555555209 in main () at tiler.c:14\n")


def in_shell(output, ending="Aborted"):
    return f"$ ./tiler\n{output}\n{ending} (core dumped)\n"


def intel_abort(line, file):
    return in_shell(f"Abort was called at {line} line in file:\n./shared/source/{file}")


def names(frames):
    return [(frame["function"], frame["module"]) for frame in frames]


def test_the_journal_gives_one_crash_with_all_its_threads(tool):
    report = shown(tool, JOURNAL)
    assert report["title"] == "crash in clFinish from tiler::flush"
    assert [thread["thread_id"] for thread in report["threads"]] == [880, 877]
    assert names(report["frames"])[:2] == [(None, "libpocl.so.2"), ("clFinish", "libOpenCL.so.1")]
    assert report["frames"][0]["offset"] == "0x4a35f"


@pytest.mark.parametrize("line", [
    "        Signal: 11 (SEGV)\n",
    "Process 877 (tiler) of user 1000 terminated abnormally with signal 11/SEGV, processing...\n",
])
def test_systemd_s_other_lines_give_the_signal(tool, line):
    assert shown(tool, line + JOURNAL)["title"] == "SIGSEGV in clFinish from tiler::flush"


@pytest.mark.parametrize("text, frame_counts", [
    (JOURNAL[JOURNAL.index("#2"):], [0, 2, 3]),
    (JOURNAL[JOURNAL.index("Stack trace of thread 877"):], [0, 3]),
    ("#0  0x00007f52c3fc569e in pthread_cond_wait () from /lib/libc.so.6\n"
     "#1  0x000055e0806aa100 in worker () at pool.c:9\n", [0, 2]),
])
def test_idle_threads_are_neither_a_hang_nor_the_fault(tool, text, frame_counts):
    report = shown(tool, text)
    assert (report["title"], report["fault"]["place"]) == ("crash", "unknown")
    assert [len(thread["frames"]) for thread in report["threads"]] == frame_counts


def test_a_fault_inside_a_wait_keeps_its_thread(tool):
    frames = ("#0  0x00007f52c3fc569e in pthread_cond_wait () from /lib/libc.so.6\n"
              "#1  0x000055e0806aa100 in worker () at pool.c:9\n")
    assert shown(tool, STOP + frames)["title"] == "SIGSEGV in worker"


def test_another_thread_does_not_stand_in_for_the_one_that_faulted(tool):
    text = ('Thread 3 "tiler" received signal SIGSEGV, Segmentation fault.\n'
            "Thread 1 (LWP 70):\n#0  0x0000555555555209 in main () at t.c:9\n")
    assert shown(tool, text)["title"] == "SIGSEGV"


def test_a_journal_that_a_pager_cut_keeps_the_call_and_the_message(tool):
    report = shown(tool, CUT_BY_PAGER)
    assert report["title"] == "SIGABRT after CL_OUT_OF_RESOURCES from clEnqueueReadBuffer"
    assert report["fault"]["message"].endswith("TILE_CHECK: read.cpp:88: done")
    assert names(report["frames"])[1:] == [(None, "/opt/tiler/libtiles.so"), (None, None)]
    assert report["frames"][1]["offset"] == "0x0"


def test_gdb_s_library_after_at_is_kept(tool):
    report = shown(tool, LIBRARY_AFTER_AT)
    assert (report["title"], report["driver"]) == ("SIGSEGV in the compiler", "Intel")
    assert names(report["frames"]) == [
        (None, "/lib/libigc.so.1"), (None, "/lib/intel-opencl/libigdrcl.so"),
        ("compile_tiles", "/opt/tiler/tiler")]


def test_gpu_runtimes_last_words_name_the_fault_and_the_driver(tool):
    intel = shown(tool, intel_abort(77, "heap.cpp"))
    assert (intel["title"], intel["driver"]) == ("SIGABRT in the driver", "Intel")
    assert intel["fault"]["message"] == "Abort was called at heap.cpp:77"

    rocm = shown(tool, ROCM)
    assert (rocm["title"], rocm["driver"]) == ("device fault", "AMD")
    assert (rocm["fault"]["address"], rocm["fault"]["place"]) == ("0x7f00d000", "unknown")
    assert "CL_SUCCESS" not in tool.run("show", rocm["id"]).stdout


@pytest.mark.parametrize("text", [JOURNAL, LIBRARY_AFTER_AT, ROCM, intel_abort(77, "heap.cpp")],
                         ids=["journal", "gdb", "rocm", "intel"])
def test_mail_does_not_make_another_report_of_these(tool, text):
    (clean,) = paste(tool, text)
    files = dict(mangling.manglings(text, [72]))
    for file, content in files.items():
        (tool.folder / file).write_bytes(content)

    rows = tool.json("import", *files)
    assert len(rows) == len(files)
    assert [file for file, row in zip(files, rows) if row["id"] != clean["id"]] == []


DIFFERENT = [
    intel_abort(1402, "heap.cpp"), intel_abort(1517, "heap.cpp"), intel_abort(1402, "ring.cpp"),
    ROCM,
    in_shell("terminate called after throwing an instance of 'bad_tile'\n  what():  too wide"),
    in_shell("/src/a/left.c:3: check failed"), in_shell("/src/a/right.c:3: check failed"),
    in_shell("loading tiles"), in_shell("saving tiles"),
    in_shell("loading tiles", "Segmentation fault"),
]


def test_different_crashes_share_neither_id_nor_bucket(tool):
    texts = DIFFERENT + ["Aborted (core dumped)\nsays the tiler", "Aborted (core dumped)\nsays ed"]
    rows = [row for text in texts for row in paste(tool, text)]
    assert [row["is_new"] for row in rows] == [True] * len(texts)
    assert len({row["bucket"] for row in rows}) == len(texts)
    assert [row["is_new"] for text in texts for row in paste(tool, text)] == [False] * len(texts)


def test_different_crashes_in_one_text_are_all_kept(tool):
    assert len({row["bucket"] for row in paste(tool, "".join(DIFFERENT))}) == len(DIFFERENT)


@pytest.mark.parametrize("ending", ["Aborted (core dumped)\n", "Bus error (core dumped)\n", ABORT,
                                    'Fatal Python error: Aborted\n  File "t.py", line 3 in go\n'])
def test_last_words_of_any_library_are_kept(tool, ending):
    for words in "libweave: the loom is jammed", "libweave: out of thread":
        report = shown(tool, f"$ ./tiler\n{words}\n{ending}")
        assert words in " ".join(report["notes"])


def test_a_backtrace_that_was_stored_without_its_last_words_does_not_swallow_them(tool):
    (bare,) = paste(tool, ABORT)
    report = shown(tool, "fatal: no tiles\n" + ABORT)
    assert "fatal: no tiles" in report["notes"][-1] and report["bucket"] == bare["bucket"]
    assert paste(tool, ABORT)[0]["id"] == bare["id"] != report["id"]


def test_a_crash_in_the_shell_and_again_in_the_debugger_is_one(tool):
    words = "fatal: no tiles"
    report = shown(tool, f"{in_shell(words)}$ gdb ./tiler\n(gdb) run\n{words}\n{ABORT}")
    assert report["title"] == "SIGABRT in main"


@pytest.mark.parametrize("frames, place", [
    ("#0  load () at t.c:3\n#1  0x0000555555555209 in main () at t.c:9\n", "application"),
    ("#0  load () at t.c:3\n", "unknown"),
    ("#4  0x0000555555555209 in main () at t.c:9\n", "unknown"),
    ("#0  0x00007ffff0001000 in ?? ()\n#1  0x0000555555555209 in main () at t.c:9\n", "unknown"),
    ("#0  0x00007ffff0001000 in submit () from /lib/libvendor.so\n"
     "#1  0x0000555555555209 in main () at t.c:9\n", "unknown"),
])
def test_outside_opencl_needs_a_whole_stack_of_the_programs_own(tool, frames, place):
    assert shown(tool, STOP + frames)["fault"]["place"] == place


def test_another_librarys_error_code_is_not_taken_for_opencl_s(tool):
    assert shown(tool, "inflate failed with -5\n" + ABORT)["title"] == "SIGABRT in main"


def test_open_mpi_s_signal_is_read(tool):
    text = "[n2:77] Signal: Bus error (7)\n[n2:77] [ 0] /lib/libc.so.6(+0x38d30)[0x7f1121372d30]\n"
    assert shown(tool, text)["title"] == "SIGBUS"
