"""What CUDA's tools say of one fault: thread 5 of block 2 reads far past an array, in `fetch`.

The core dumps are real ones of an H200, with the driver's own cubins blanked.
"""
import email
import email.policy
import random
import struct

import pytest

from support.paths import FIXTURES
from support.traces import TRACES
from test_import import paste, shown

DUMP = FIXTURES / "cuda" / "far-read.dump.zst"
THREAD_TABLE = 0x8000000f
PROCESSOR_TABLE = 0x8000000b


@pytest.fixture
def dump(tool):
    tool.execute("zstd", "-d", DUMP, "-o", "gpu.dump", status=0)
    return bytearray((tool.folder / "gpu.dump").read_bytes())


def section_headers(dump):
    (start,), (count,) = struct.unpack_from("<Q", dump, 0x28), struct.unpack_from("<H", dump, 0x3c)
    return range(start, start + 64 * count, 64)


def drop_tables(dump, *kinds):
    for header in section_headers(dump):
        if struct.unpack_from("<I", dump, header + 4)[0] in kinds:
            struct.pack_into("<I", dump, header + 4, 0)
    return dump


def places(report):
    return [(frame["function"], frame["line"]) for frame in report["frames"]]


def test_a_core_dump_gives_the_kernel_the_warp_and_the_lines(tool):
    (row,) = tool.json("import", DUMP)
    report = tool.json("show", row["id"])
    assert report["title"] == "device fault in kernel gather<float>"
    assert report["fault"]["message"] == "thread (0,0,0) of block (2,0,0): Warp Illegal Address"
    assert places(report) == [("fetch<float>", 6), ("gather<float>", 12)]
    assert report["frames"][0]["address"] == "0x7f1a8f7a0170"
    assert (report["driver"], report["device"]["name"]) == ("NVIDIA 580.178", "NVIDIA H200")
    assert not tool.json("import", DUMP)[0]["is_new"]


def test_an_inlined_function_has_its_caller_s_line_in_a_cubin_of_two_kernels(tool):
    (row,) = tool.json("import", DUMP.with_name("far-read-inlined.dump.zst"))
    report = tool.json("show", row["id"])
    assert places(report) == [("fetch<float>", 6), ("gather<float>", 12)]
    assert report["frames"][0]["inlined"]


def test_what_the_driver_prints_as_it_dumps_core(tool):
    report = shown(tool, "".join(f"[09:12:44.501529] coredump: {line}\n" for line in [
        "Detected an exception of type CUDBG_EXCEPTION_WARP_ILLEGAL_ADDRESS (14)",
        "Stack trace (lane masks: active 0xFFFFFFFF, valid 0xFFFFFFFF):",
        "  #0\t0x7fe0c77a0110\t_Z6gatherIfEvPKT_PS0_l", "SM 127/132 has finished"]))
    assert report["title"] == "device fault in kernel gather<float>"
    assert report["fault"]["message"] == "CUDBG_EXCEPTION_WARP_ILLEGAL_ADDRESS"


def test_a_dump_whose_warp_has_ended_keeps_the_kernel_and_the_line(tool, dump):
    report = shown(tool, bytes(drop_tables(dump, THREAD_TABLE)))
    assert (report["kernel"], report["fault"]["message"]) == ("gather<float>",
                                                              "Warp Illegal Address")
    assert places(report) == [("fetch<float>", 6)]


def test_a_dump_that_is_cut_or_has_no_exception_is_refused(tool, dump):
    (tool.folder / "cut").write_bytes(dump[:len(dump) // 2])
    (tool.folder / "calm").write_bytes(drop_tables(dump, THREAD_TABLE, PROCESSOR_TABLE))
    cut, calm = tool.run("import", "cut", "calm", status=1).stderr.splitlines()
    assert "damaged or cut short" in cut and "shows no exception" in calm


def test_damaged_dumps_are_read_or_refused(tool, dump):
    chance = random.Random(1)
    for number in range(40):
        damaged = bytearray(dump)
        for _ in range(200):
            damaged[chance.randrange(len(dump) - 60000, len(dump))] = chance.randrange(256)
        (tool.folder / str(number)).write_bytes(damaged)

    done = tool.run("import", *map(str, range(40)), status=None)
    assert done.returncode in (0, 1)
    assert len(done.stderr.splitlines()) + len(done.stdout.splitlines()[1:]) == 40


def test_every_tool_s_account_joins_the_captured_fault(tool):
    (captured,) = tool.json("import", FIXTURES / "cuda" / "runtime.crash")
    rows = tool.json("import", DUMP) + [paste(tool, trace.text)[0] for name, trace in TRACES.items()
                                        if name.endswith(".far-read")]
    assert [row["bucket"] for row in rows] == [captured["bucket"]] * 4


def test_an_assertion_and_its_traceback_are_one_crash_in_either_order(tool):
    text = TRACES["torch-assert"].text.decode()
    start = text.index("Traceback")
    assert paste(tool, text[start:] + text[:start])[0]["id"] == paste(tool, text)[0]["id"]


def test_a_race_names_both_accesses(tool):
    report = shown(tool, "========= Error: Race reported between Write access at sum(int *)+0x70 "
                         "in sum.cu:5\n=========     and Read access at sum(int *)+0xb0 in "
                         "sum.cu:7 [124 hazards]\n=========\n")
    assert (report["title"], places(report)) == ("data race in kernel sum", [("sum", 5)])
    assert report["fault"]["message"].endswith("Read access at sum(int *)+0xb0 in sum.cu:7")


@pytest.mark.parametrize("name", ["cuda-gdb.far-read", "cupy", "compute-sanitizer-failed-call"])
def test_the_reply_asks_for_nothing_of_opencl_s(tool, name):
    paste(tool, TRACES[name].text)
    mail = tool.run("export", "last", "--format", "mail").stdout
    reply = email.message_from_string(mail, policy=email.policy.default).get_content()
    assert "nvidia-smi" in reply and ("compute-sanitizer" in reply) == (name == "cupy")
    assert [word for word in ("OpenCL", "clinfo", "CL_") if word in reply] == []
