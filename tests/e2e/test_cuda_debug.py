"""`debug` on CUDA reports, in gdb on the device `ptx`."""
import re

import pytest

from support.cuda import ON_PTX, PROGRAMS, RECORDED, cuda_toolkit
from support.faults import line_of


def debug(tool, *commands, flags=("last",)):
    words = [word for command in commands for word in ("-ex", command)]
    return tool.run("debug", *flags, "--", "-batch", *words).stdout


def values(said):
    return re.findall(r"^\$\d+ = (.*)", said, re.MULTILINE)


@pytest.mark.slow
def test_a_sound_kernel_is_stopped_by_its_name(tool, pycuda):
    tool.record(pycuda, PROGRAMS / "doublify.py", flags=["--always", *ON_PTX], status=0)

    said = debug(tool, "print a[3]", "next", "print idx", flags=["last", "--break", "doublify"])
    assert re.search(r"doublify \(a=0x\w+\) at \S+:3\n", said) and "a[idx] *= 2;" in said
    assert values(said) == ["3", "0"]

    said = debug(tool, "break scaled if factor == 2 && threadIdx.x == 5", "continue", "up",
                 "print t", "print i", "print sum", "print ((float *)tile)[15]", "print w.of",
                 flags=["--break=blend", "last"])
    assert values(said) == ["5", "2", "10", "30", "{0.25, 0.5}"]

    for flags in ["last", "--break", "absent"], ["--break", "last"]:
        assert "launches: doublify blend" in tool.run("debug", *flags, status=1).stderr


@pytest.mark.slow
def test_it_stops_in_the_faulting_thread(tool, pycuda):
    tool.record(pycuda, PROGRAMS / "gather_pycuda.py", "bad", flags=ON_PTX, status=1)

    said = debug(tool, "print i", "print indices[i]", "print blockIdx.x")
    assert "10\t        out[i] = values[indices[i]];" in said
    assert values(said) == ["613", "2000000000", "2"]


@pytest.mark.parametrize("client, program, statement", [
    ("numba", "gather_numba.py", "out[i] = values"),
    ("runtime", "gather_runtime.cu", "out.start[i] = values")])
def test_a_report_from_a_gpu_shows_the_users_file(tool, client, program, statement):
    tool.run("import", RECORDED / f"{client}.crash")

    said = debug(tool, "print blockIdx.x * blockDim.x + threadIdx.x")
    line = line_of(PROGRAMS / program, statement)
    assert re.search(rf"{program}:{line}\n.*{re.escape(statement)}", said)
    assert values(said) == ["613"]


def test_break_stops_in_the_launch_at_fault_and_not_the_last(tool):
    cuda_toolkit()
    tool.run("import", RECORDED / "pycuda.crash")

    assert values(debug(tool, "print count", flags=["last", "--break"])) == ["1000"]
