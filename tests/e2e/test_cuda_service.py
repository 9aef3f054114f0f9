"""CUDA reports under each consent, on the server, on its page and on a farm."""
import json
import re
import shutil
import sys

import pytest

from support.cuda import ON_PTX, PROGRAMS, RECORDED, cuda_toolkit
from support.service import unpack
from support.slurm import Slurm
from support.tool import Tool

BAD_INDEX = (2000000000).to_bytes(4, "little")
CODE = {"pycuda": [b"\x7fELF", b"__global__"], "runtime": [b"\x50\xed\x55\xba", b"__global__"],
        "triton": [b"\x7fELF", b".target", b"tl.load"]}


def what_leaves(tool, consent):
    """The signature and the file's members as one text, and the file."""
    settings = {"CRASHTOOL_SERVER": "http://127.0.0.1:1", "CRASHTOOL_CONSENT": consent}
    [preview] = tool.json("upload", "last", "--dry-run", "--save", consent, env=settings)
    file = tool.folder / consent / f"{preview['id']}.crash"
    members = unpack(file.read_bytes())
    return json.dumps(preview["signature"]).encode() + b"".join(members.values()), file


@pytest.mark.parametrize("client", CODE)
def test_code_and_data_leave_only_at_their_levels(tool, client):
    tool.run("import", RECORDED / f"{client}.crash")

    for consent in "stack", "source", "data":
        text, file = what_leaves(tool, consent)
        assert [mark in text for mark in CODE[client]] == [consent != "stack"] * len(CODE[client])
        assert (BAD_INDEX in text) == (consent == "data")

        receiver = Tool(tool.folder / f"{consent}-receiver")
        assert receiver.json("import", file)[0]["bucket"] == tool.json("show", "last")["bucket"]


def test_without_its_data_a_report_is_not_said_to_pass(tool):
    tool.run("import", RECORDED / "runtime.crash")
    receiver = Tool(tool.folder / "receiver")
    receiver.run("import", what_leaves(tool, "source")[1])

    assert receiver.json("replay", "last", status=None)[0]["outcome"] == "inconclusive"


def test_no_name_leaves_in_a_compressed_fatbin_or_spelt_in_ptx(tool):
    home = tool.folder / "quarters"
    home.mkdir()
    tool.env.update(HOME=str(home), USER="marguerite")
    (home / "marguerite.cu").write_text(
        '#include <assert.h>\nextern "C" __global__ void check(int n) { assert(n < 0); }\n')
    tool.execute(cuda_toolkit() / "bin/nvcc", "-fatbin", "-lineinfo", "-Xfatbin=-compress-all",
                 home / "marguerite.cu", "-o", "check.fatbin", status=0)
    shutil.copy(PROGRAMS / "launch_image.py", tool.folder)
    tool.record(sys.executable, "launch_image.py", "check.fatbin", "check", flags=ON_PTX, status=1)

    text, file = what_leaves(tool, "data")
    receiver = Tool(tool.folder / "receiver")
    receiver.run("import", file)
    assert receiver.json("replay", "last", status=1)[0]["outcome"] == "reproduced"

    spelt = ", ".join(map(str, b"quarters"))
    for owner in tool, receiver:
        program = owner.run("export", "last", "--format", "python", "--no-check").stdout
        assert "__assertfail" in program and spelt not in re.sub(r'"\n *"', "", program)
    assert b".entry check" in text and not re.search(b"quarters|marguerite", text)


def uploaded(tool, server):
    tool.run("import", RECORDED / "numba.crash")
    tool.run("upload", "last", env=server.client_settings())


@pytest.mark.slow
def test_the_server_triages_an_upload_on_ptx_and_its_page_shows_it(tool, serve, browser):
    server = serve("--jobs", 1)
    uploaded(tool, server)
    [job] = server.finished_jobs()
    bucket = server.get(f"buckets/{job['bucket']}")
    assert bucket["minimized"] and bucket["blame"] == "application", job

    browser.sign_in(server, f"/buckets/{job['bucket']}")
    for text in "grid 4, block 256", "gather_numba.py", "ld.volatile.global", "repro.cu", "PyCUDA":
        browser.sees(text)
    assert not re.search("OpenCL|work-item", browser.texts("body")[0])

    browser.click("Download reproducer")
    assert "cuLaunchKernel" in browser.downloaded("repro.cu").read_text()


@pytest.mark.exhaustive
def test_a_farm_gives_a_report_to_the_devices_of_its_api(tool, serve):
    cluster = Slurm()
    try:
        cluster.start()
        host = Tool(tool.folder / "server")
        host.env.update(cluster.settings)
        server = serve(tool=host)
        server.stop()
        (tool.folder / "farm.conf").write_text(
            f"[farm]\nserver = {server.url}\n[device pocl]\nconstraint = cpu\n"
            "[device ptx]\nconstraint = cpu\n")
        server.options = ["--farm", str(tool.folder / "farm.conf")]
        uploaded(tool, server.start())

        assert [job["state"] for job in server.finished_jobs(2)] == ["done", "done"]
        report = server.get("reports/last")
        assert [(row["device"], row["outcome"]) for row in report["replays"]] == [
            ("ptx", "reproduced")]
        assert report["blame"] == "application" and report["reproducer"]["finished"]
    finally:
        cluster.stop()
