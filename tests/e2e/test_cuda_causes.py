"""The cause of each CUDA program after a public report: as recorded on an H200, or run on ptx."""
import pytest

from support.cuda import ON_PTX, PROGRAMS, RECORDED, cuda_toolkit
from support.faults import line_of

REPORTED = PROGRAMS / "reported"
MISTAKES = REPORTED / "mistakes_pycuda.py"


def case(name, *rest, marks=()):
    return pytest.param(name, *rest, id=name, marks=marks)


def import_recorded(tool, name):
    if name in ("slice_cupy", "block"):  # these have source and no PTX
        cuda_toolkit()
    tool.run("import", RECORDED / "reported" / f"{name}.crash")


def diagnosed(tool):
    found = tool.json("triage", "last", "--no-minimize", "--no-experiments")
    text = " ".join([found["cause"], *found["evidence"]])
    assert not any(word in text for word in ("work-item", "work-group", "OpenCL", "SVM"))
    return found, tool.json("show", "last")


# The report, its program, the rule, words of the cause, and the faulting thread's global id.
FROM_A_GPU = [
    case("streams", "streams.cu", "stream-order",
         ["thread 0 of block 0", "uses `slots` before the launch of assign_slots (main at "], [0]),
    case("host_member", "host_member.cu", "bad-pointer",
         ["through `particles.velocity.data`", "host memory"], [0]),
    case("overflow_triton", "overflow_triton.py", "index-overflow",
         ["thread 0 of block 2 writes `table`", "32 bits at line 12", "2200000000"], [256]),
    case("slice_cupy", "slice_cupy.py", "unaligned-access",
         ["16 bytes at offset 0 of `values`", "starts 4 bytes into its allocation"], [0]),
    case("shared_numba", "shared_numba.py", "bad-access",
         ["thread 128 of block 0 writes `staged`, in shared memory",
          "1024 bytes that the launch gives it"], [128], marks=pytest.mark.slow),
    case("label_torch", "label_torch.py", "assertion",
         ["thread 5 of block 0", "`t >= 0 && t < n_classes`", "neither source nor PTX"], [5]),
    case("registers", "refused.cu", "invalid-call",
         ["146 registers", "384 threads, not 1024"], None, marks=pytest.mark.slow),
    case("grid", "refused.cu", "invalid-call", ["(1, 65536, 1)", "y may be 65535"], None),
    case("architecture", "refused.cu", "no-code", ["no code for sm_90", "sm_80 and sm_86"], None),
]


@pytest.mark.parametrize("name, program, rule, words, thread", FROM_A_GPU)
def test_a_report_from_a_gpu_gets_its_cause_with_none(tool, name, program, rule, words, thread):
    import_recorded(tool, name)
    found, shown = diagnosed(tool)

    assert (found["rule"], found["blame"]) == (rule, "application")
    assert [word for word in words if word not in found["cause"]] == [], found["cause"]
    assert shown["work_item"] == thread
    assert shown["caller"]["line"] == line_of(REPORTED / program, "at fault")
    if " faults" in (REPORTED / program).read_text():
        assert shown["location"]["line"] == line_of(REPORTED / program, " faults")


def test_a_kernel_with_no_source_has_its_memory_named(tool):
    tool.run("import", RECORDED / "reported" / "label_torch.crash")
    found, shown = diagnosed(tool)
    upload = line_of(REPORTED / "label_torch.py", "# uploads")

    assert shown["location"]["file"].endswith("Loss.cu")
    labels, = [line for line in found["evidence"] if "Argument 3 points to byte 512" in line]
    assert f"label_torch.py:{upload})" in labels and "values from 0 to 3" in labels


def test_a_fault_in_a_binary_gets_no_guess(tool):
    tool.run("import", RECORDED / "reported" / "no_source.crash")
    found, shown = diagnosed(tool)

    assert (found["rule"], found["blame"], shown["work_item"]) == ("no-source", "unknown", None)
    assert "its line and thread are not known" in found["cause"]
    assert sum("which has 4000 bytes" in line for line in found["evidence"]) == 3


def test_packed_arguments_are_set_against_the_parameters(tool):
    tool.run("import", RECORDED / "reported" / "wide_numbers.crash")
    found, _ = diagnosed(tool)

    assert found["rule"] == "argument-size"
    assert "8 bytes for `rows` (int) and 8 bytes for `columns` (int)" in found["cause"]


@pytest.mark.parametrize("name, rule, words", [
    case("block", "invalid-call", "(64, 32, 1) has 2048 threads"),
    case("fork", "forked-child", "from fork at mistakes_pycuda.py"),
])
def test_a_call_that_a_gpu_refused_pycuda_is_explained(tool, name, rule, words):
    import_recorded(tool, name)
    found, _ = diagnosed(tool)

    assert found["rule"] == rule and words in found["cause"]
    assert found["replays"][0]["outcome"] == "reproduced"


def test_a_refused_launch_that_cannot_be_compiled_here_is_unsupported(tool):
    tool.run("import", RECORDED / "reported" / "block.crash")
    [row] = tool.json("replay", "last", "-d", "ptx", env={"CRASHTOOL_NVRTC": "/none"}, status=125)
    assert row["outcome"] == "unsupported" and "NVRTC" in row["detail"]


SLOW, EXHAUSTIVE = pytest.mark.slow, pytest.mark.exhaustive

# The mistake, the rule, words of the cause, and a part of the faulting statement.
ON_PTX_CASES = [
    case("label", "assertion",
         ["thread 20 of block 0", "`label >= 0 && label < classes`", "tests the value -1",
          "written by the launch of shift", "`labels` (which is 0), written by cuMemcpy"],
         "assert(label", marks=SLOW),
    case("doubles", "argument-type", ["`samples` points to float", "float64"], "atomicAdd(&bins",
         marks=SLOW),
    case("fork", "forked-child", ["from fork at mistakes_pycuda.py", "spawn"], None, marks=SLOW),
    case("wide_numbers", "argument-size", ["24 bytes", "take 16"], None, marks=EXHAUSTIVE),
    case("large_block", "invalid-call", ["(64, 32, 1) has 2048 threads"], None, marks=EXHAUSTIVE),
    case("long_copy", "invalid-call", ["takes 800 bytes", "has 400 bytes"], None, marks=EXHAUSTIVE),
    case("narrow_indices", "argument-type", ["`indices` points to long", "int32"], "values[indices",
         marks=EXHAUSTIVE),
    case("overflow", "index-overflow", ["thread 2 of block 0", "2200000000"], "cells[start]",
         marks=EXHAUSTIVE),
    case("local_array", "bad-access",
         ["`terms`, in local memory", "element 1640 of 100", "from element 7 of `orders`"],
         "terms[order", marks=EXHAUSTIVE),
    case("shared_array", "bad-access",
         ["`counts`, in shared memory", "read from element 50 of `keys`, written by cuMemcpy"],
         "atomicAdd(&counts", marks=EXHAUSTIVE),
    case("freed", "released-object", ["`.values` of element 1 of `rows`", "freed by cuMemFree"],
         "/= 2", marks=EXHAUSTIVE),
    case("minus_one", "bad-pointer", ["through `cells`, which is 0xffffffff"], "+= 1",
         marks=EXHAUSTIVE),
    case("host_pointer", "bad-pointer", ["through `cells`", "host memory"], "+= 1",
         marks=EXHAUSTIVE),
    case("member", "bad-access",
         ["reads `table.values`", "computed from `table.first` (which is 900000000)"],
         "table.values[", marks=EXHAUSTIVE),
    case("early_use", "stream-order", ["uses `keys` before cuMemcpy"], "atomicAdd(&counts",
         marks=EXHAUSTIVE),
]


@pytest.mark.parametrize("name, rule, words, statement", ON_PTX_CASES)
def test_a_mistake_in_pycuda_gets_its_cause(tool, pycuda, name, rule, words, statement):
    tool.record(pycuda, MISTAKES, name, flags=ON_PTX, status=1)
    found, shown = diagnosed(tool)

    assert (found["rule"], found["blame"]) == (rule, "application")
    assert [word for word in words if word not in found["cause"]] == [], found["cause"]
    if name != "fork":
        assert shown["caller"]["line"] == line_of(MISTAKES, f"  # {name}")
    if statement:
        assert statement in shown["location"]["statement"]
