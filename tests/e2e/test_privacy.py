"""No home, user or host leaves in an upload, a mail or Markdown; free text leaves only as data."""
import json
import re
import shutil

import pytest

from support import mangling
from support.drivers import has_pocl_3_1
from support.faults import ABRT, SEGV, SOURCES
from support.handmade import replay
from support.paths import RECORDER, ROOT
from support.service import unpack
from support.tool import Tool

NAMES = re.compile(rb"(?i)marguerite|tannhauser|quarters")
SECRET = "Mr Quill owes"


@pytest.fixture
def program(tool):
    """Built in a home that lies in no usual place, and is not named after its user."""
    home = tool.folder / "quarters"
    work = home / "work"
    work.mkdir(parents=True)
    tool.env.update(HOME=str(home), USER="marguerite", HOSTNAME="tannhauser.lab.example",
                    XDG_CACHE_HOME=str(home / "cache"))
    (work / "slot.h").write_text("// Marguerite wrote this.\n#define SLOT 1000000L\n")
    (work / "far.h").write_text("#define FAR 1000000L\n")

    source = shutil.copy(SOURCES / "names-its-user.c", work / "marguerite_sim.c")
    tool.execute("cc", "-g", source, "-o", work / "marguerite_sim", "-L", RECORDER.parent, "-I",
                 ROOT / "collector" / "recorder", "-lcrashtool", f"-Wl,-rpath,{RECORDER.parent}",
                 "-lOpenCL", status=0)
    return work / "marguerite_sim"


def what_leaves(tool, consent):
    """The signature and the file's members as one text, and the file."""
    settings = {"CRASHTOOL_SERVER": "http://127.0.0.1:1", "CRASHTOOL_CONSENT": consent}
    [preview] = tool.json("upload", "last", "--dry-run", "--save", consent, env=settings)
    file = tool.folder / consent / f"{preview['id']}.crash"
    members = unpack(file.read_bytes())
    return json.dumps(preview["signature"]).encode() + b"".join(members.values()), file


def test_no_level_and_no_export_names_anybody_and_the_upload_still_replays(tool, program):
    tool.record(program, status=SEGV)
    for consent in "stack", "source", "data":
        text, file = what_leaves(tool, consent)
        assert NAMES.findall(text) == [] and b"work/HIDDEN_sim" in text
    for export in "mail", "markdown":
        text = tool.run("export", "last", "--format", export).stdout
        assert NAMES.findall(text.encode()) == [] and "kernel void mark" in text

    receiver = Tool(tool.folder / "receiver")
    assert receiver.json("import", file)[0]["bucket"] == tool.json("show", "last")["bucket"]
    assert replay(receiver)["outcome"] == "reproduced"


def test_what_the_program_wrote_leaves_only_as_data(tool, program):
    tool.record(program, SECRET, status=ABRT)
    for consent in "stack", "source", "data":
        text, _ = what_leaves(tool, consent)
        assert (SECRET.encode() in text) == (consent == "data")
        assert NAMES.findall(text) == [] and re.search(rb"HIDDEN_sim.c:\d+: ", text)


def test_a_bucket_made_from_a_whole_report_goes_on_receiving_its_crashes(tool, program, serve):
    tool.record(program, SECRET, status=ABRT)
    tool.run("export", "last", "--format", "report", "-o", "whole.crash")
    server = serve()
    server.tool.run("import", tool.folder / "whole.crash")

    for message, consent in (SECRET, "stack"), (SECRET, "data"), ("another check", "stack"):
        tool.record(program, message, status=ABRT)
        tool.run("upload", "last", env=server.client_settings(consent))

    counts = {bucket["id"]: bucket["count"] for bucket in server.get("buckets")["buckets"]}
    assert counts == {bucket["id"]: bucket["count"] for bucket in tool.json("buckets")}
    assert sorted(counts.values()) == [1, 3]


@pytest.mark.skipif(not has_pocl_3_1(), reason="a later PoCL crashes there with no assertion")
def test_a_drivers_assertion_is_sent_with_the_stack(crashed):
    tool = crashed("goto-into-barrier-loop")
    condition = tool.json("show", "last")["fault"]["message"].partition("Assertion")[2].strip()
    assert condition and json.dumps(condition)[1:-1].encode() in what_leaves(tool, "stack")[0]


def test_a_reply_names_neither_the_reporter_nor_their_machine(tool):
    text = ("marguerite@tannhauser:~/work$ ./solve\nfatal: tannhauser has no licence\n"
            "Program received signal SIGABRT, Aborted.\n"
            "#0  0x0000555555555209 in solve () at /home/marguerite/work/solve.c:14\n")
    mail = mangling.as_mail(text).replace(b"first@example.org", b"1.marguerite@tannhauser")
    tool.run("import", input=mail.decode())

    for export in "mail", "markdown":
        reply = tool.run("export", "last", "--format", export).stdout
        assert NAMES.findall(reply.encode()) == [] and "solve.c:14" in reply
    assert b"licence" not in what_leaves(tool, "source")[0]


def test_a_user_named_like_a_kernels_function_leaves_the_kernel_whole(tool, program):
    tool.env["LOGNAME"] = "path"
    tool.record(program, status=SEGV)
    assert b"path[SLOT * FAR * path[0]]" in what_leaves(tool, "source")[0]
    assert "path[SLOT * FAR * path[0]]" in tool.run("export", "last", "--format", "mail").stdout
