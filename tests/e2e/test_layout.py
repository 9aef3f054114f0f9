"""The check that keeps includes going one way between the folders."""
import pytest

from support.paths import ROOT

CHECK = ROOT / "scripts" / "check-layout"


@pytest.mark.parametrize("file, include, allowed", [
    ("export/a.c", '"core/trace/trace.h"', True),
    ("export/a.c", '"db/db.h"', False),
    ("core/a.h", '"core/../db/db.h"', False),
    ("runner/a.c", '"stack/inspect.h"', True),
    ("runner/a.c", '"collector/handler/recording.h"', False),
    ("collector/recorder/a.c", '"core/base/error.h"', False),
    ("triage/a.c", "<sqlite3.h>", False),
])
def test_an_include_that_goes_the_wrong_way_fails(tool, file, include, allowed):
    path = tool.folder / file
    path.parent.mkdir(parents=True)
    path.write_text(f"#include {include}\n")

    done = tool.execute(CHECK, tool.folder, status=0 if allowed else 1)
    assert allowed or file in done.stderr
