"""CUDA reports cut down on `ptx` and written as programs, with no GPU."""
import json
import re
import sys

import pytest

from support.cuda import ON_PTX, PROGRAMS, RECORDED, cuda_include_flags, put_nvcc_on_path
from support.paths import BUILD, ROOT
from support.service import pack, unpack

slow, exhaustive = pytest.mark.slow, pytest.mark.exhaustive
CHECKED = re.compile(r"was (compiled and )?run on ptx [\d.]+\. It faulted that way")
OPENCL_WORDS = re.compile(r"(?i)opencl|clinfo|work-item|work-group|oclgrind|local size|PLATFORM \[|"
                          r"\b(svm|queue)\d")


@pytest.fixture
def toolkit(tool):
    put_nvcc_on_path(tool)


@pytest.fixture
def python(tool, pycuda):
    """The one that exports are checked with."""
    tool.env["PATH"] = f"{pycuda.parent}:{tool.env['PATH']}"
    return pycuda


def checked_export(tool, format, name):
    assert CHECKED.search(tool.run("export", "last", "--format", format, "-o", name).stderr)
    return (tool.folder / name).read_text()


def launch_of(reproducer):
    launch, = (call for call in reproducer["calls"] if call.startswith("cuLaunchKernel"))
    return launch


def test_ptx_alone_is_cut_to_one_thread_and_its_two_reads(tool):
    tool.record(sys.executable, PROGRAMS / "gather_ptx.py", "bad", flags=ON_PTX, status=1)
    result = tool.json("minimize", "last")

    assert result["source"].count("ld.volatile") == 2 and "st." not in result["source"]
    assert "{1, 1, 1}, {1, 1, 1}" in launch_of(result) and result["data_after"] <= 4
    assert (result["confirmation"]["device"], result["confirmation"]["hits"]) == ("ptx", 3)
    assert tool.json("replay", "last", "--reproducer", status=1)[0]["outcome"] == "reproduced"


def test_a_whole_trace_builds_with_nvcc_alone_and_faults_on_ptx(tool, toolkit):
    tool.run("import", RECORDED / "runtime.crash")
    tool.run("export", "last", "--format", "c", "--no-check", "-o", "repro.cu")
    tool.execute("nvcc", "repro.cu", status=0)

    done = tool.record("./a.out", flags=ON_PTX, status=1)
    assert "returned 700" in done.stderr
    assert tool.json("show", "last")["title"] == "device fault in kernel gather<float>"


def test_the_mail_has_cudas_words(tool):
    tool.run("import", RECORDED / "numba.crash")
    tool.run("triage", "last", "--no-minimize")

    for format in "mail", "markdown":
        text = tool.run("export", "last", "--format", format, "--no-check").stdout
        assert "nvcc repro.cu" in text and "grid 4, block 256" in text
        assert not OPENCL_WORDS.findall(text)


def without_ptx_or_source(tool):
    """PyCUDA's report, as if its module had come as a cubin alone."""
    members = unpack((RECORDED / "pycuda.crash").read_bytes())
    lines = [json.loads(line) for line in members["trace.jsonl"].splitlines()]
    for line in lines:
        if line.get("call") == "cuModuleLoadData":
            line["arguments"] = {"image": line["arguments"]["image"], "count": 0}

    members["trace.jsonl"] = "".join(json.dumps(line) + "\n" for line in lines).encode()
    (tool.folder / "binary.crash").write_bytes(pack(members))
    return tool.folder / "binary.crash"


def test_a_binary_kernel_gives_a_c_file_and_its_cubin(tool, toolkit, serve):
    tool.run("import", without_ptx_or_source(tool))
    assert "neither PTX nor source" in tool.run("minimize", "last", status=1).stderr

    done = tool.run("export", "last", "--format", "c", "-o", "repro.c")
    cubin, = tool.folder.glob("repro-*.cubin")
    assert cubin.read_bytes().startswith(b"\x7fELF") and "only a GPU" in done.stderr
    assert cubin.name in (tool.folder / "repro.c").read_text()
    tool.execute("cc", "repro.c", *cuda_include_flags(), "-Wall", "-Werror", status=0)

    server = serve(tool=tool)
    reply = server.request("GET", "reports/last/exports/c", status=200)
    assert reply.headers["Crashtool-Module-File"] == cubin.name
    assert server.request("GET", "reports/last/module/c", status=200).body == cubin.read_bytes()


@pytest.mark.parametrize("client, kernel", [
    pytest.param("pycuda", "values[indices[613]];", marks=exhaustive),
    pytest.param("runtime", "values[indices[613]];", marks=exhaustive),
    pytest.param("triton", "ld.volatile.global", marks=slow),
    pytest.param("numba", "ld.volatile.global", marks=exhaustive)])
def test_a_report_from_a_gpu_gets_its_reproducers_with_none(tool, python, client, kernel):
    tool.run("import", RECORDED / f"{client}.crash")
    tool.run("triage", "last")

    result = tool.json("show", "last")["reproducer"]
    assert kernel in result["source"] and result["finished"]
    assert "{1, 1, 1}, {1, 1, 1}" in launch_of(result) and result["data_after"] <= 4
    assert kernel in checked_export(tool, "c", "repro.cu")
    assert kernel in checked_export(tool, "python", "repro.py")


@exhaustive
@pytest.mark.parametrize("kind, kept, in_program", [
    ("template", r"start\[places\[200\]", "Span<double>"),
    ("past_end", r"values\[250\]", "before_guard_page(1000)"),
    ("before_start", r"values\[.*- 1\]", "before_guard_page(2097152)"),
    ("assertion", r"assert\(classes\[200\]", "CUDA_ERROR_ASSERT"),
    ("shared", r"own\[places\[200\]\]", "__shared__"),
    ("pointers", r"\]\[places\[200\]\]", "((CUdeviceptr *)"),
    ("freed", r"values\[0\]", "free_with_pages"),
    ("bad_block", "scale", "/* block */ 2048")])
def test_each_kind_of_fault_stays_what_it_was(tool, python, kind, kept, in_program):
    tool.record(python, PROGRAMS / "kinds_pycuda.py", kind, flags=ON_PTX, status=1)
    tool.run("triage", "last")

    result = tool.json("show", "last")["reproducer"]
    assert re.search(kept, result["source"]) and result["tokens_after"] <= 80, result["source"]
    assert in_program in checked_export(tool, "c", "repro.cu")
    checked_export(tool, "python", "repro.py")


@exhaustive
def test_a_long_source_keeps_the_way_from_the_particle_to_the_read(tool, python):
    tool.record(python, PROGRAMS / "particles_pycuda.py", flags=ON_PTX, status=1)
    result = tool.json("minimize", "last")

    assert result["tokens_before"] >= 2000 and result["tokens_after"] <= 80
    assert "`.position.z` of element 12345" in tool.json("triage", "last")["cause"]
    assert re.search(r"potential\[.*particles\[12345\]\.position\.z", result["source"])


@slow
def test_the_demo_ends_with_a_mail_and_two_reproducers(tool, python):
    scratch = tool.folder / "demo"
    done = tool.execute(ROOT / "examples" / "demo-cuda", BUILD, scratch, status=0)

    assert len(CHECKED.findall(done.stderr)) == 2
    assert "atomicAdd(&histogram[" in (scratch / "repro.py").read_text()
    mail = (scratch / "crash.eml").read_text()
    assert (scratch / "repro.cu").read_text() in mail and not OPENCL_WORDS.findall(mail)
    assert not tool.home.exists()
