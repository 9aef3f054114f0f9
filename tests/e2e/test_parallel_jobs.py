"""Jobs whose ranks all crash: one bucket, one line, and each report with its rank and job."""
import shutil
import subprocess
from pathlib import Path

import pytest

from support.faults import ABRT, built, use_fake_gpu
from support.paths import APPS, CRASHTOOL, RECORDER
from support.service import wait_for

FAR = 1 << 28

# All ranks up to the one that its argument gives, by default all, launch a kernel that faults.
MPI_PROGRAM = r"""
#define CL_TARGET_OPENCL_VERSION 120
#include <mpi.h>

#include "host.h"

static const char *source = "kernel void scatter(global int *out, int index)\n"
                            "{\n"
                            "    out[index] = 1;\n"
                            "}\n";

int main(int argc, char **argv)
{
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int index = argc > 1 && rank > atoi(argv[1]) ? 0 : (1 << 29) + rank;

    open_device();
    cl_mem out = new_buffer(64 * sizeof(int), NULL);
    cl_kernel kernel = new_kernel(build(source, NULL), "scatter");
    CHECK(clSetKernelArg(kernel, 0, sizeof out, &out));
    CHECK(clSetKernelArg(kernel, 1, sizeof index, &index));

    MPI_Barrier(MPI_COMM_WORLD);
    launch(kernel, 1, 0);
    CHECK(clFinish(queue));
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
"""


def advice(done):
    return [line for line in done.stderr.splitlines() if line.startswith("crashtool: ")]


def annotations(tool):
    shown = [tool.json("show", report["id"]) for report in tool.json("list", "-n", 100)]
    return [{pair["name"]: pair["value"] for pair in report["application"]["annotations"]}
            for report in shown]


@pytest.fixture
def crash(tool, crashes):
    """crash(VARIABLE=VALUE...) gives the lines that crashtool printed."""
    use_fake_gpu(tool, crashes, "intel")
    program = built(crashes, "scatter.c", "-lOpenCL")
    return lambda **settings: advice(tool.record(program, FAR, env=settings, status=ABRT))


@pytest.mark.parametrize("rank, settings, job", [
    ("SLURM_PROCID", {"SLURM_JOB_ID": "4711", "SLURM_STEP_ID": "0"}, "4711"),
    ("PMI_RANK", {"PBS_JOBID": "52.login.example.org"}, "52"),
    ("OMPI_COMM_WORLD_RANK", {"PMIX_NAMESPACE": "384368641", "SLURM_PROCID": "9"}, "384368641"),
])
def test_one_rank_speaks_for_its_job(tool, crash, rank, settings, job):
    lines = crash(**{rank: "3"}, **settings) + crash(**{rank: "5"}, **settings)

    assert len(lines) == 1 and f"in kernel scatter on rank 3 of job {job} " in lines[0]
    assert annotations(tool) == [{"job": job, "rank": "5"}, {"job": job, "rank": "3"}]


def test_each_step_and_each_program_of_a_batch_script_gets_its_line(tool, crash):
    script = {"SLURM_JOB_ID": "4711", "SLURM_PROCID": "0"}

    assert len(crash(**script) + crash(**script)) == 2
    assert annotations(tool) == [{}, {}]
    assert len(crash(**script, SLURM_STEP_ID="0") + crash(**script, SLURM_STEP_ID="1")) == 2


def test_a_job_is_told_once_of_a_known_fix(tool, crash, serve):
    server = serve()
    crash(**server.client_settings())
    [bucket] = wait_for(lambda: server.get("buckets")["buckets"])
    server.request("PATCH", f"buckets/{bucket['id']}", {"state": "fixed", "fixed_in": "9.1"},
                   status=200)

    lines = []
    for rank in "012":
        lines += crash(PMIX_RANK=rank, PMIX_NAMESPACE="77", **server.client_settings())
        wait_for(lambda: "Known " in tool.run("show", "last").stdout)
    lines += advice(tool.record("true"))
    assert sum("is known" in line for line in lines) == 1


def test_a_launchers_id_holds_no_hosts_name(tool, crash):
    crash(PMIX_RANK="0", PMIX_NAMESPACE="prterun-login7-4242@1")

    assert "login7" not in annotations(tool)[0]["job"]


@pytest.fixture
def mpirun(tool, crashes):
    if not shutil.which("mpirun.openmpi"):
        pytest.skip("Open MPI is not installed")

    def build(folder):
        subprocess.run(["mpicc.openmpi", "-g", "-x", "c", "-", "-I", APPS, "-o", folder / "ranks",
                        "-lOpenCL"], input=MPI_PROGRAM, text=True, check=True)

    program = crashes.once("ranks.built", build) / "ranks"

    def run(way, count, *arguments):
        launcher = ["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "-n", count,
                    "--mca", "btl", "self,vader", "--mca", "pml", "ob1",
                    "--mca", "oob_tcp_if_include", "lo"]
        command = {"around": [CRASHTOOL, "run", "--", *launcher],
                   "each": [*launcher, CRASHTOOL, "run", "--"],
                   "layer": [*launcher, "-x", f"OPENCL_LAYERS={RECORDER}"]}[way]
        done = tool.execute(*command, program, *arguments, env={"HWLOC_COMPONENTS": "-opencl"})

        # Handlers outlive the ranks that the launcher has killed.
        wait_for(lambda: not handlers_of(tool))
        return done

    return run


def handlers_of(tool):
    def is_ours(process):
        try:
            return ((process / "comm").read_text().startswith("crashtool-handl") and
                    str(tool.home).encode() in (process / "environ").read_bytes())
        except OSError:
            return False

    return [process for process in Path("/proc").glob("[0-9]*") if is_ours(process)]


@pytest.mark.parametrize("way, count, vendor", [
    pytest.param("around", 8, "amd", marks=pytest.mark.slow),
    *[pytest.param(way, 64, vendor, marks=pytest.mark.exhaustive)
      for way, vendor in [("around", "amd"), ("each", "amd"), ("layer", "amd"), ("layer", None)]],
])
def test_an_mpi_job_whose_ranks_all_crash(tool, crashes, mpirun, way, count, vendor):
    if vendor:
        use_fake_gpu(tool, crashes, vendor)
    else:
        assert mpirun(way, 1, -1).returncode == 0, "a sound run fills the driver's cache"
    done = mpirun(way, count)

    found = annotations(tool)
    [bucket] = tool.json("buckets")
    assert len(advice(done)) == 1 and bucket["title"].endswith(" in kernel scatter")
    assert len({report["job"] for report in found}) == 1
    assert len({report["rank"] for report in found}) == len(found) == bucket["count"] > 1
    print(len(found), "of", count, "ranks faulted before the launcher ended them")


@pytest.mark.slow
def test_ranks_that_the_launcher_kills_get_no_report(tool, crashes, mpirun):
    use_fake_gpu(tool, crashes, "amd")

    assert len(advice(mpirun("around", 3, 0))) == 1
    assert [report["rank"] for report in annotations(tool)] == ["0"]
