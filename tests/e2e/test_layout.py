"""What keeps the source in its layout, and the build up to date."""
import pytest

from support.paths import ROOT

CHECK = ROOT / "scripts" / "check-layout"


def check(tool, files, status):
    for name, text in files.items():
        path = tool.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text + "\n")
    return tool.execute(CHECK, tool.folder, status=status).stderr


@pytest.mark.parametrize("file, include, allowed", [
    ("export/a.c", '"core/trace/trace.h"', True),
    ("export/a.c", '"db/db.h"', False),
    ("core/a.h", '"core/../db/db.h"', False),
    ("runner/a.c", '"stack/inspect.h"', True),
    ("runner/a.c", '"api/opencl/table/calls.h"', False),
    ("collector/recorder/a.c", '"core/base/error.h"', False),
    ("triage/a.c", "<sqlite3.h>", False),
])
def test_an_include_that_goes_the_wrong_way_fails(tool, file, include, allowed):
    assert allowed == (file not in check(tool, {file: f"#include {include}"}, int(not allowed)))


@pytest.mark.parametrize("text", ["id == CALL_clFinish", "cl_mem m;", "/* CL_TRUE */",
                                  "cuLaunchKernel(f);", 'call_argument(call, "queue")'])
def test_a_name_of_an_api_belongs_in_api(tool, text):
    check(tool, {"api/opencl/a.c": text, "core/a.c": "close(cursor); include();"}, 0)
    assert "core/b.c names" in check(tool, {"core/b.c": text}, 1)


@pytest.mark.parametrize("files", [
    {"db/a.c": '#include "db/b.h"', "db/b.c": '#include "db/a.h"', "db/a.h": "", "db/b.h": ""},
    {"db/x/a.c": '#include "db/y/b.h"', "db/y/c.c": '#include "db/x/d.h"', "db/y/b.h": "",
     "db/x/d.h": ""},
], ids=["files", "folders"])
def test_a_circle_of_includes_fails(tool, files):
    assert "a circle" in check(tool, files, 1)


def test_an_object_is_made_again_only_when_its_flags_change(tool):
    def compiles(*settings):
        target = tool.folder / "obj" / "core" / "base" / "list.o"
        return "CC" in tool.execute("make", "-C", ROOT, f"BUILD={tool.folder}", target, *settings,
                                    env={"MAKEFLAGS": ""}, status=0).stdout

    assert compiles() and not compiles()
    assert compiles("VERSION=9") and not compiles("VERSION=9")
    assert compiles("VERSION=9", "CFLAGS=-O0")
