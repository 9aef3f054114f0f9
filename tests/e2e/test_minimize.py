"""`crashtool minimize` on real crashes and real drivers."""
import json
import re
import signal
import sqlite3
import subprocess
import sys

import pytest

from support.drivers import driver_settings
from support.handmade import COPY_HOST_PTR, IN_KERNEL, Handmade, add_driver, ints, pointer, replay
from support.paths import CRASHTOOL
from support.programs import MAIN_PROGRAMS, OTHER_PROGRAMS
from support.real_faults import REAL, REAL_FAULTS, is_installed, spirv_module
from support.reductions import capture_large_particles, count_tokens, keeps_its_bug

AT_ONCE = ["--time-limit", "0.000001"]
READ_WRITE = 1
ONE_INT_CHANNEL = [0x10B0, 0x10D9]
WILD_INDEX = 1 << 30


def stored(tool):
    return tool.json("show", "last")["reproducer"]


def wild_store(tool, source, kernel):
    """Stores a stranger's report of kernel(out, indices), in which index 2 is wild."""
    handmade = Handmade()
    buffers = handmade.buffer(64, bytes(64)), handmade.buffer(16, ints(1, 2, WILD_INDEX, 3))
    launch = handmade.launch(handmade.kernel(kernel, source), *buffers, items=4)
    return handmade.store(tool, {**IN_KERNEL, "kernel": kernel, "call_number": launch["began"]})


@pytest.mark.parametrize("program", MAIN_PROGRAMS)
def test_a_smaller_reproducer_is_confirmed_and_stored(minimized, program):
    result = stored(minimized(program))
    assert result["finished"]
    assert result["confirmation"]["hits"] == result["confirmation"]["runs"] > 1
    assert result["calls_after"] < result["calls_before"]
    assert result["tokens_after"] <= result["tokens_before"] * 0.6
    assert result["tokens_after"] == count_tokens(result["source"] or "")


def assert_small_particles(result):
    assert result["tokens_after"] <= 110 and "#" not in result["source"]
    assert result["calls_after"] <= 15
    assert result["data_after"] <= 64
    assert keeps_its_bug("escaped-particle", result["source"])


def test_a_bad_read_keeps_its_kernel_its_buffer_and_its_cause(minimized):
    result = stored(minimized("escaped-particle"))
    assert_small_particles(result)
    assert any("{37}, {1}" in call.replace("[", "{").replace("]", "}") for call in result["calls"])


def test_an_earlier_kernel_gives_way_to_its_data(minimized):
    result = stored(minimized("index-from-earlier-kernel"))
    assert "locate" not in result["source"]
    assert re.search(r"mass\[cell_of\[get_global_id\(0\)\]\]", result["source"])
    assert result["data_after"] == 4


@pytest.mark.parametrize("program, most_tokens", [("goto-into-barrier-loop", 42),
                                                  ("printf-wide-vector", 30)])
def test_a_drivers_bug_stays_a_valid_program(minimized, program, most_tokens):
    tool = minimized(program)
    result = stored(tool)
    assert result["tokens_after"] <= most_tokens
    assert keeps_its_bug(program, result["source"])
    faults = result["fault"], tool.json("show", "last")["fault"]
    assert len({(fault["message"] or "").partition(": ")[2] for fault in faults}) == 1
    assert replay(tool, "--reproducer", "--device", "oclgrind")["outcome"] == "passed"


def test_a_misaligned_buffer_stays_where_the_host_put_it(minimized):
    result = stored(minimized("double-only-misaligned"))
    assert "double4 *points" in result["source"]
    assert sum("CL_MEM_USE_HOST_PTR" in call for call in result["calls"]) == 1


def test_the_verb_prints_the_kernel_and_the_next_command(minimized):
    tool = minimized("index-from-earlier-kernel")
    done = tool.run("minimize", "last")
    assert done.stdout.startswith("kernel void deposit(")
    assert re.search(r"\nNext: crashtool export \w+ --format c\n$", done.stdout)
    assert "minimized already" in done.stderr

    keys = {"tokens_before", "tokens_after", "calls_before", "calls_after", "source"}
    assert keys <= tool.json("minimize", "last").keys()


def test_a_time_limit_keeps_a_result_that_a_second_call_finishes(crashed):
    tool = crashed("image-write-rejected")
    assert "To go on: crashtool minimize" in tool.run("minimize", "last", *AT_ONCE).stdout
    first = stored(tool)
    assert not first["finished"] and first["confirmation"]["hits"] > 0

    second = tool.json("minimize", "last", "-j", "1")
    assert second["finished"]
    assert second["calls_before"] == first["calls_before"]
    assert second["calls_after"] < first["calls_after"]


def test_triage_starts_from_the_known_group_and_element(crashed):
    tool = crashed("wild-pixel-in-large-image")
    steps = tool.run("triage", "last", "--no-experiments").stderr
    assert steps.index("the cause: ") < steps.index("replaying on oclgrind")
    assert {row["outcome"] for row in tool.json("show", "last")["replays"]} == {"reproduced",
                                                                                "flagged"}
    result = stored(tool)
    assert re.search(r"palette\[pixels\[423612\]\]", result["source"]), result["source"]
    assert result["data_after"] == 3 and result["candidates"] < 100


@pytest.mark.slow
def test_a_kernel_keeps_its_group_ids_with_no_diagnosis(crashed):
    result = crashed("wild-pixel-in-large-image").json("minimize", "last")
    assert re.search(r"palette\[pixels\[.*get_global_id\(1\) \* 1024", result["source"],
                     re.DOTALL)
    assert result["finished"] and result["data_after"] == 3


@pytest.mark.oclgrind
def test_an_image_shrinks_to_the_pixel_that_matters(tool):
    source = """
        kernel void look_up(read_only image2d_t indices, global int *out)
        {
            out[read_imagei(indices, (int2)(get_global_id(0), 1)).x] = 1;
        }"""
    side = 64
    pixels = [WILD_INDEX if at == side + 2 else 1 for at in range(side * side)]
    trace = Handmade()
    image = trace.make("mem", "clCreateImage2D", {"size": 4 * len(pixels)}, context=trace.context,
                       flags=COPY_HOST_PTR, format=ONE_INT_CHANNEL, width=side, height=side,
                       host_ptr=pointer(trace.region(4 * len(pixels)), 0, ints(*pixels)))
    launch = trace.launch(trace.kernel("look_up", source), image, trace.buffer(8), items=4)
    trace.store(tool, {**IN_KERNEL, "kernel": "look_up", "call_number": launch["began"]})

    result = tool.json("minimize", "last")
    maker, = (call for call in result["calls"] if "clCreateImage2D" in call)
    assert ", 4, 4, " in maker and result["data_after"] == 1


@pytest.mark.exhaustive
def test_a_module_loses_its_other_kernels_loops_and_debug_information(crashes, tool):
    source = tool.folder / "weigh.cl"
    source.write_text("""
        kernel void idle(global float *out) { out[get_global_id(0)] = sin(out[0]); }

        kernel void gather(global float *out, global const float *in, global const int *index)
        {
            size_t i = get_global_id(0);
            float sum = 0;
            for (int k = 0; k < (int)in[1]; k++)
                sum += cos(in[k]);
            if (sum < 9)
                out[i] = sum + exp(in[index[i]]);
        }""")
    if not is_installed(REAL_FAULTS["spirv"].needs):
        pytest.skip("llvm-spirv-15 is not installed")
    module = spirv_module(crashes, source, "-g", version="1.1")
    tool.record(sys.executable, REAL / "spirv-gather.py", module, "bad",
                env=driver_settings("pocl-7.1"))
    add_driver(tool, "pocl-7.1")

    result = tool.json("minimize", "last")
    assert result["finished"] and result["confirmation"]["hits"] == 3
    assert result["tokens_after"] <= 50 < result["tokens_before"] / 3
    assert result["data_after"] == 3


def test_a_worse_result_leaves_the_reproducer_and_its_checks(minimized):
    tool = minimized("image-write-rejected")
    tool.run("export", "last", "--format", "c")
    before = tool.json("show", "last")
    assert before["export_checks"]

    done = tool.run("minimize", "last", "--restart", *AT_ONCE)
    assert "keeping the stored reproducer" in done.stderr and "Next: " in done.stdout
    after = tool.json("show", "last")
    assert after["reproducer"] == before["reproducer"]
    assert after["export_checks"] == before["export_checks"]


def test_an_interrupted_run_leaves_what_another_finished_meanwhile(crashed):
    tool = crashed("image-write-rejected")
    with subprocess.Popen([CRASHTOOL, "minimize", "last", *AT_ONCE], env=tool.env, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as slower:
        slower.stderr.readline()
        slower.send_signal(signal.SIGSTOP)
        try:
            assert stored(tool) is None
            finished = tool.json("minimize", "last")
        finally:
            slower.send_signal(signal.SIGCONT)
        assert "keeping the stored reproducer" in slower.communicate()[1]
    assert stored(tool)["finished"] and stored(tool)["calls"] == finished["calls"]


def test_a_replaced_reproducer_takes_its_checks_along(crashed):
    tool = crashed("image-write-rejected")
    tool.run("minimize", "last", *AT_ONCE)
    tool.run("export", "last", "--format", "c")
    assert tool.json("show", "last")["export_checks"]
    tool.run("minimize", "last")
    assert tool.json("show", "last")["export_checks"] == []


@pytest.mark.slow
def test_a_stored_reproducer_of_another_bug_gives_way_on_restart(minimized, crashes):
    tool = minimized("index-from-earlier-kernel")
    other = crashes.minimized("image-write-rejected") / "home" / "crashtool.db"
    with sqlite3.connect(tool.home / "crashtool.db") as db:
        db.executescript(f"""
            ATTACH '{other}' AS other;
            INSERT OR IGNORE INTO blobs SELECT * FROM other.blobs;
            INSERT OR IGNORE INTO blob_uses SELECT * FROM other.blob_uses;
            UPDATE main.reproducers SET (trace, json) = (SELECT trace, json FROM other.reproducers);
            """)
    assert stored(tool)["source"] is None
    assert "deposit" in tool.json("minimize", "last", "--restart", *AT_ONCE)["source"]


def interrupt_after_first_gain(tool):
    with subprocess.Popen([CRASHTOOL, "minimize", "last", "--json"], env=tool.env, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        for line in process.stderr:
            if re.search(r"[1-9]\d* tried", line):
                break
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate()
    assert process.returncode == 0, errors
    return json.loads(output)


def test_ctrl_c_keeps_the_best_so_far(crashed):
    tool = crashed("escaped-particle")
    result = interrupt_after_first_gain(tool)
    assert not result["finished"]
    assert result["tokens_after"] < result["tokens_before"]
    assert stored(tool)["source"] == result["source"]


@pytest.mark.slow
def test_a_second_call_goes_on_after_ctrl_c(crashed):
    tool = crashed("escaped-particle")
    first = interrupt_after_first_gain(tool)
    done = tool.run("minimize", "last")
    assert f"{first['tokens_after']} tokens" in done.stderr.splitlines()[0]
    assert_small_particles(stored(tool))


def test_a_crash_outside_opencl_is_refused_in_one_line(crashed):
    done = crashed("null-build-options").run("minimize", "last", status=1)
    assert "outside OpenCL" in done.stderr.splitlines()[-1]
    assert done.stdout == ""


@pytest.mark.parametrize("flags, complaint", [(["-j", "-1"], "--jobs"),
                                              (["--time-limit", "-1"], "--time-limit"),
                                              (["--device", "absent"], "absent")])
def test_bad_options_are_refused_in_one_line(crashed, flags, complaint):
    tool = crashed("image-write-rejected")
    done = tool.run("minimize", "last", *flags, status=None)
    assert done.returncode != 0
    assert complaint in done.stderr and len(done.stderr.splitlines()) == 1
    assert stored(tool) is None


@pytest.mark.slow
def test_source_that_libclang_cannot_parse_still_shrinks(tool):
    # Only PoCL's own headers know this name for its built-in.
    source = """
        int idle(int x) { return 3 * x + 1; }
        kernel void scatter(global int *out, global const int *indices)
        {
            int value = idle(4);
            for (int k = 0; k < 3; k++) { value += k; }
            out[_cl_abs(indices[get_global_id(0)])] = 7;
        }"""
    result = wild_store(tool, source, "scatter").json("minimize", "last")
    assert re.search(r"out\[.*indices\[", result["source"])
    assert "idle" not in result["source"] and "for" not in result["source"]


@pytest.mark.slow
def test_earlier_repetitions_of_a_launch_give_way_to_their_data(tool):
    source = f"""
        kernel void walk(global int *age, global int *cell, global int *visits)
        {{
            visits[*cell] += 1;
            *cell = ++*age < 700 ? 0 : {WILD_INDEX};
        }}"""
    trace = Handmade()
    buffers = [trace.buffer(4, ints(0)) for _ in range(3)]
    launch = trace.launch(trace.kernel("walk", source), *buffers, entry={"repeats": 999})
    trace.store(tool, {**IN_KERNEL, "kernel": "walk", "call_number": launch["began"]})

    result = tool.json("minimize", "last")
    assert "age" not in result["source"] and "visits[*cell]" in result["source"]
    assert result["calls_before"] > 1000 and result["calls_after"] <= 11


@pytest.mark.slow
def test_an_earlier_kernel_gives_way_in_shared_memory_too(tool):
    source = """
        kernel void assign(global long *slots)
        {
            size_t i = get_global_id(0);
            slots[i] = i == 5 ? 1L << 38 : i;
        }

        kernel void scatter(global const long *slots, global int *table)
        {
            table[slots[get_global_id(0)]] = 1;
        }"""
    trace = Handmade()
    slots, table = (pointer(trace.make("svm", "clSVMAlloc", {"size": 64, "address": address},
                                       context=trace.context, flags=READ_WRITE, size=64))
                    for address in (0x5000000, 0x6000000))
    trace.launch(trace.kernel("assign", source), slots, items=8)
    launch = trace.launch(trace.kernel("scatter", source), slots, table, items=8)
    trace.store(tool, {**IN_KERNEL, "kernel": "scatter", "call_number": launch["began"]})

    result = tool.json("minimize", "last")
    assert "assign" not in result["source"]
    assert "table[slots[get_global_id(0)]]" in result["source"]
    assert result["data_after"] == 1


@pytest.mark.slow
def test_reproducers_that_differ_in_names_are_likely_duplicates(tool):
    buckets = []
    for kernel, source in {
        "put": "kernel void put(global int *a, global int *b) { a[b[get_global_id(0)]] = 1; }",
        "mark": """kernel void mark(global int *seen, global const int *ids)
                   { int i = get_global_id(0); int id = ids[i]; if (id) seen[id] = 1; }""",
    }.items():
        wild_store(tool, source, kernel)
        report, = (row for row in tool.json("list") if row["bucket"] not in buckets)
        tool.run("minimize", report["id"])
        buckets.append(report["bucket"])

    assert tool.json("show", report["id"])["likely_duplicates"] == buckets[:1]


@pytest.mark.slow
def test_a_generated_kernel_fits_in_fifteen_lines(minimized):
    source = stored(minimized("array-take-wild-index"))["source"]
    assert len(source.splitlines()) <= 15 and "#include" not in source
    assert keeps_its_bug("array-take-wild-index", source)


@pytest.mark.exhaustive
def test_a_case_ten_times_as_large_ends_the_same(tool, minimized):
    small = stored(minimized("escaped-particle"))
    large = capture_large_particles(tool).json("minimize", "last")
    assert large["calls_before"] >= 100_000
    assert large["tokens_before"] >= 10 * small["tokens_before"]
    assert_small_particles(large)
    assert large["source"] == small["source"]


@pytest.mark.exhaustive
def test_a_drivers_bug_still_passes_where_the_original_did(crashed):
    tool = crashed("printf-wide-vector")
    add_driver(tool, "pocl-7.1")
    tool.run("minimize", "last")
    assert replay(tool, "--reproducer", "--device", "pocl-7.1")["outcome"] == "passed"


def assert_cause_is_unchanged(tool):
    result = stored(tool)
    assert result["finished"] and result["confirmation"]["hits"] > 0

    before = tool.json("triage", "last", "--no-minimize", "--no-experiments")
    after = tool.json("triage", "last", "--reproducer", "--no-experiments")
    assert (after["rule"], after["blame"]) == (before["rule"], before["blame"]), (before, after)


@pytest.mark.slow
def test_a_buffer_keeps_a_whole_struct(minimized):
    """Unoptimized, the kernel reads all of the vector that it takes one number from."""
    found = minimized("escaped-particle").json("triage", "last", "--reproducer", "--no-experiments")
    assert found["blame"] == "application"
    assert not any("Apart from the fault" in line for line in found["evidence"])


@pytest.mark.exhaustive
@pytest.mark.parametrize("program", MAIN_PROGRAMS + OTHER_PROGRAMS)
def test_the_cause_is_unchanged(minimized, program):
    assert_cause_is_unchanged(minimized(program))


@pytest.mark.exhaustive
def test_a_race_for_a_kernel_keeps_its_threads(tool, crashes):
    crashes.capture_flaky(tool, "kernel-shared-between-threads")
    done = tool.run("minimize", "last", "--json", status=None)
    if "does not show" in done.stderr:
        pytest.skip("this run's race does not come back in a replay")

    assert json.loads(done.stdout)["calls_after"] <= 20
    assert_cause_is_unchanged(tool)


@pytest.mark.exhaustive
def test_a_flaky_fault_shrinks(tool):
    # Where the buffer lies changes from run to run.
    source = """
        kernel void dice(global int *out, global const int *indices)
        {
            int sum = 0;
            for (int k = 0; k < 3; k++)
                sum += k;
            int index = indices[get_global_id(0)];
            out[((ulong)indices >> 12) % 8 ? index : 0] = sum;
        }"""
    done = wild_store(tool, source, "dice").run("minimize", "last", "--json", status=None)
    if "does not show" in done.stderr:
        pytest.skip("a report that names no driver gets one replay, and one in eight passes")

    result = json.loads(done.stdout)
    assert result["finished"] and "for" not in result["source"]
    assert result["confirmation"]["hits"] >= 2


@pytest.mark.exhaustive
def test_a_kernel_too_slow_for_the_checker_stays_valid(minimized):
    tool = minimized("private-array-stack-overflow")
    strict = ["--env", "OCLGRIND_UNINITIALIZED=1", "--env", "OCLGRIND_DATA_RACES=1"]
    assert replay(tool, "--reproducer", "--device", "oclgrind", *strict)["outcome"] == "passed"
