"""What triage, show and the exports tell: the user's own place, and values in their types."""
import json
import re
import sys
from pathlib import Path

import pytest

from support.drivers import driver_settings, icd_file
from support.paths import APPS
from support.real_faults import OPENCV, REAL, is_installed

HOST = r"""
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"
#include <string.h>

int main(void)
{
    static char text[1 << 16] = "#define SCALE 1\n", line[256];
    const char *names[] = {KERNELS "/common.h", KERNELS "/parts/take.cl"};
    for (int i = 0; i < 2; i++) {
        for (FILE *file = fopen(names[i], "r"); fgets(line, sizeof line, file);)
            strcat(text, strncmp(line, "#include", 8) ? line : "");
    }
    open_device();
    cl_kernel kernel = new_kernel(build(text, ""), "take");
    cl_mem data = new_buffer(12, (int[]){0, 2000000000, 0});
    CHECK(clSetKernelArg(kernel, 0, sizeof data, &data));
    launch(kernel, 2, 1);
    return clFinish(queue);
}
"""
FAR_INDEX = r"""
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"

int main(void)
{
    open_device();
    cl_program program = build("kernel void k(global long *data) { data[*data] = 1; }", "");
    cl_kernel kernel = new_kernel(program, "k");
    cl_mem data = new_buffer(24, (long[]){5000000000, 7, 7});
    CHECK(clSetKernelArg(kernel, 0, sizeof data, &data));
    launch(kernel, 1, 1);
    return clFinish(queue);
}
"""
RUNAWAY = r"""
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"

int main(void)
{
    open_device();
    cl_kernel kernel = new_kernel(build(
        "kernel void sum_rows(global int *starts, global int *weights, global int *values) {\n"
        "    int row = get_global_id(0), sum = 0;\n"
        "    for (int k = starts[row]; k < starts[row + 1]; k++)\n"
        "        sum += weights[k] * values[k];\n"
        "    starts[4 + row] = sum;\n"
        "}", ""), "sum_rows");
    cl_mem buffers[] = {new_buffer(32, (int[8]){0, 2, 4, 1 << 30}), new_buffer(32, (int[8]){1}),
                        new_buffer(32, (int[8]){1})};
    for (int i = 0; i < 3; i++)
        CHECK(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
    launch(kernel, 3, 1);
    return clFinish(queue);
}
"""
FULL_TABLE = r"""
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"

int main(void)
{
    open_device();
    cl_kernel kernel = new_kernel(build(
        "kernel void clear(global int *table) { table[get_global_id(0)] = 0; }\n"
        "kernel void insert(global int *table) {\n"
        "    int key = get_global_id(0) + 1, slot = key % 8;\n"
        "    while (atomic_cmpxchg(&table[slot], 0, key) != 0)\n"
        "        slot = (slot + 1) % 8;\n"
        "}", ""), "insert");
    cl_mem table = new_buffer(32, (int[8]){0});
    CHECK(clSetKernelArg(kernel, 0, sizeof table, &table));
    launch(kernel, 9, 9);
    return clFinish(queue);
}
"""
COMMON = """/* Shared by all kernels. */

static void put(global int *data, int at)
{
    data[at * SCALE] = 1;
}
"""
TAKE = """// Licence.
#include "../common.h"

kernel void take(global int *data)
{
    int at = data[get_global_id(0)];
    data[0] = data[at];
    put(data, 2);
}
"""
CONTEXT = "import os, pyopencl as cl; context = cl.create_some_context(False)\n"
SAVE_BINARY = CONTEXT + """
program = cl.Program(context, "kernel void k() {}").build()
open("k.bin", "wb").write(program.binaries[0])
"""
LOAD_BINARY = CONTEXT + """
program = cl.Program(context, context.devices, [open("k.bin", "rb").read()]).build()
os.abort()
"""
UPLOAD = """import os, numpy as np, pyopencl as cl, pyopencl.array as array
context = cl.create_some_context(False)
queue = cl.CommandQueue(context)
kept = array.to_device(queue, np.ones(4))
os.abort()
"""


def compile_c(tool, source, *flags):
    tool.execute("cc", "-g", "-w", f"-I{APPS}", source, "-o", "host", *flags, "-lOpenCL", status=0)
    return tool.folder / "host"


def diagnose(tool):
    return tool.json("triage", "last", "--no-minimize", "--no-experiments")


@pytest.mark.oclgrind
def test_a_joined_source_has_its_own_files_in_every_output(tool, tmp_path_factory):
    kernels = tmp_path_factory.mktemp("kernels")
    (kernels / "parts").mkdir()
    (kernels / "common.h").write_text(COMMON)
    (kernels / "other.cl").write_text("\n\n" + TAKE.replace("data[at]", "at"))
    (kernels / "parts" / "take.cl").write_text(TAKE)
    (tool.folder / "host.c").write_text(HOST)
    tool.record(compile_c(tool, "host.c", f'-DKERNELS="{kernels}"'))

    # The places travel in the report, as the files are not where it is read.
    tool.run("export", "last", "--format", "report", "-o", "sent.crash")
    tool.run("rm", tool.json("show", "last")["id"])
    (kernels / "parts" / "take.cl").unlink()
    tool.run("import", "sent.crash")

    found = tool.json("triage", "last", "--no-minimize", "--no-experiments", "--no-sandbox")
    assert "at line 7 of take.cl" in found["cause"]
    assert any("line 7 of take.cl" in (row["detail"] or "") for row in found["replays"])
    shown = tool.json("show", "last")
    assert shown["location"] == {"file": str(kernels / "parts" / "take.cl"), "line": 7,
                                 "statement": "data[0] = data[at];"}
    listing = tool.run("show", "last").stdout
    assert re.search(r"common\.h:\n(.*\n){4} +5 +data\[at \* SCALE\]", listing)
    mail = tool.run("export", "last", "--format", "mail", "--no-check").stdout
    assert re.search(r"> +7 +data\[0\] = data\[at\];", mail) and str(kernels) not in mail

    said = tool.run("debug", "last", "--no-sandbox", "--", "-batch").stdout
    assert re.search(r"at take\.cl:7\n7\s+data\[0\] = data\[at\];", said), said


def test_a_call_without_the_interpreters_lock_has_its_line(tool):
    (tool.folder / "späť.py").write_text(UPLOAD)
    tool.record(sys.executable, "späť.py")
    calls = tool.json("show", "last")["last_calls"]
    [upload] = [call for call in calls if call["text"].startswith("clEnqueueWriteBuffer")]
    assert upload["site"] == "to_device, from <module> at späť.py:4"


@pytest.mark.slow
def test_a_binary_from_opencvs_own_cache_has_its_source(tool):
    if not is_installed("cv2"):
        pytest.skip("OpenCV for Python is not installed")

    command = [sys.executable, REAL / "opencv-remap.py"]
    tool.execute(*command, "ok", env=OPENCV, status=0)
    tool.record(*command, "bad", flags=["--hang-timeout", "3"], env=OPENCV)
    shown = tool.json("show", "last")
    assert any("cached binary; the trace has the source" in note for note in shown["notes"])
    assert "#define EXTRAPOLATE" in shown["programs"][0]["source"]
    assert Path(shown["caller"]["file"]).name == "opencv-remap.py"
    assert shown["call_at_fault"]["site"].startswith("cv::remap, from ")


def test_a_binary_with_no_source_names_the_setting_that_brings_it_back(tool):
    tool.execute(sys.executable, "-c", SAVE_BINARY, env={"PYOPENCL_NO_CACHE": "1"}, status=0)
    tool.record(sys.executable, "-c", LOAD_BINARY)
    assert any("no source" in note and "PYOPENCL_NO_CACHE=1" in note
               for note in tool.json("show", "last")["notes"])


def test_the_export_of_a_failed_build_prints_its_log(tool):
    tool.record(sys.executable, "-c", CONTEXT + "cl.Program(context, 'int f() { oops; }').build()")
    tool.run("export", "last", "--format", "c", "--no-check", "-o", "repro.c")
    tool.run("export", "last", "--format", "python", "--no-check", "-o", "repro.py")
    for command in [compile_c(tool, "repro.c")], [sys.executable, "repro.py"]:
        assert "undeclared identifier 'oops'" in tool.execute(*command).stderr


GATHER = """static float get(global const float *in, int at)
{
    return in[at];
}

kernel void gather(global float *out, global const float *in, global const int *index)
{
    size_t i = get_group_id(0) * get_local_size(0) + get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = get(in, index[i]) + get_global_size(0);
}
"""
RUN_GATHER = """
import numpy as np, pyopencl as cl, pyopencl.array as array
context = cl.create_some_context(False)
queue = cl.CommandQueue(context)
index = np.arange(4096, dtype="i")
index[1234] = 2000000000
data = [array.to_device(queue, each) for each in [np.ones(4096, "f"), np.ones(4096, "f"), index]]
program = cl.Program(context, open("gather.spv", "rb").read()).build()
program.gather(queue, (4096,), (64,), *(each.data for each in data)).wait()
"""


@pytest.mark.slow
@pytest.mark.parametrize("driver", ["pocl-7.1", "intel"])
def test_a_module_has_its_line_and_work_item(tool, driver):
    if not is_installed("llvm-spirv-15"):
        pytest.skip("llvm-spirv-15 is not installed")

    (tool.folder / "gather.cl").write_text(GATHER)
    tool.execute("clang-15", "-c", "-g", "-O1", "-cl-std=CL1.2", "-target", "spir64", "-emit-llvm",
                 "-Xclang", "-no-opaque-pointers", "gather.cl", status=0)
    tool.execute("llvm-spirv-15", "gather.bc", status=0)
    env = driver_settings(driver)
    if driver == "intel":
        env["LD_LIBRARY_PATH"] = str(Path(icd_file(driver).read_text().strip()).parents[1])
    tool.record(sys.executable, "-c", RUN_GATHER, env=env)
    tool.run("devices", "add", driver, "--icd", icd_file(driver))

    cause = diagnose(tool)["cause"]
    assert "at line 3 of gather.cl, work-item 1234 reads `in`" in cause
    assert "element 1234 of `index`" in cause
    shown = tool.json("show", "last")
    assert (shown["location"]["line"], shown["location"]["statement"]) == (3, "return in[at];")
    assert shown["work_item"] == [1234]
    types = [row["type"] for row in shown["launch"]["arguments"]]
    assert types[1:] == ["global float *", "global int *"]


def run_exports(tool):
    """The text of each export, which crashtool has seen to fault."""
    texts = {}
    for language in ["c", "python"]:
        tool.run("export", "last", "--format", language, "-o", f"repro.{language}")
        texts[language] = (tool.folder / f"repro.{language}").read_text()
        assert "It faulted that way" in re.sub(r"\s*\n[ *#]+", " ", texts[language])
    tool.execute("cc", "-fsyntax-only", "-Wall", "-Wextra", "-Werror", "repro.c", status=0)
    return texts


def test_values_are_shown_and_exported_in_their_types(tool):
    tool.record(compile_c(tool, APPS / "values-of-many-types.c"))
    shown = tool.json("show", "last")
    arguments = {row["name"]: row for row in shown["launch"]["arguments"]}
    settings = "{mode = 3, box.low = (0.5f, -1.0f), box.lambda = 2.0, taps = {1, -2, 3}}"
    assert (arguments["alpha"]["value"], arguments["settings"]["value"]) == ("1.0f", settings)
    assert "{mass = 0.0f, next = 0}, {mass = 0.25f, next = -1}" in arguments["cells"]["contents"]
    assert arguments["weights"]["contents"] == "1.5f, NaN, -inf, 0.0f"
    assert "<00" not in json.dumps(shown["last_calls"])
    assert settings in tool.run("export", "last", "--format", "markdown", "--no-check").stdout

    texts = {language: " ".join(text.split()) for language, text in run_exports(tool).items()}
    for part in ["&(cl_float){1.0f}", "{.mass = 0.25f, .next = -1}", "= NAN;", "= -INFINITY;",
                 ".mode = 3, .box_low = {0.5f, -1.0f}, .box_lambda = 2.0, .taps = {1, -2, 3}"]:
        assert part in texts["c"]
    for part in ["np.float32(1.0)", "mass=0.25, next=-1)", "= np.nan", "= -np.inf",
                 "taps=[1, -2, 3]"]:
        assert part in texts["python"]


def test_a_reproducers_last_number_is_whole_though_it_ends_in_zero_bytes(tool):
    (tool.folder / "main.c").write_text(FAR_INDEX)
    tool.record(compile_c(tool, "main.c"))
    tool.run("minimize", "last")

    for language in "c", "python":
        text = tool.run("export", "last", "--format", language, "--no-check").stdout
        assert re.search(r"data_data\[0\] = \d{6}", text), text


@pytest.mark.slow
@pytest.mark.oclgrind
def test_a_loop_that_runs_far_past_its_buffers_is_one_overrun_and_is_cut_down(tool):
    (tool.folder / "main.c").write_text(RUNAWAY)
    tool.record(compile_c(tool, "main.c"))
    found = tool.json("triage", "last", "--no-experiments")

    assert found["blame"] == "application" and "element 3 of `starts`" in found["cause"]
    assert "The overrun starts at offset 32, and goes on until it faults." in found["evidence"]
    assert [line for line in found["evidence"] if "Apart from" in line] == []
    reproducer = tool.json("show", "last")["reproducer"]
    assert reproducer["finished"] and "for (" in reproducer["source"]


@pytest.mark.exhaustive
def test_a_loop_that_other_work_items_make_endless_is_found_and_cut_down(tool):
    (tool.folder / "main.c").write_text(FULL_TABLE)
    tool.record(compile_c(tool, "main.c"), flags=["--hang-timeout", "8"])
    cause = tool.json("triage", "last", "--no-experiments")["cause"]

    assert "at line 4" in cause and "every 8 turns" in cause
    assert "what other work-items write" in cause
    assert "clear" not in tool.json("show", "last")["reproducer"]["source"]


def test_repeats_whose_numbers_follow_no_rule_are_loops(tool):
    tool.record(compile_c(tool, APPS / "launches-with-changing-numbers.c"), flags=["--exact"])
    for text in run_exports(tool).values():
        assert len(re.findall(r"clEnqueueNDRangeKernel\(|enqueue_nd_range_kernel\(", text)) == 3
        assert len(text) < 40000
