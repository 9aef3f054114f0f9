"""What the device table says once a driver is upgraded, with real versions of PoCL."""
import re
import shutil

import pytest

from support.drivers import icd_file
from support.paths import CRASHTOOL, ROOT
from support.service import wait_for


def upgrade(tool, driver):
    shutil.copy(icd_file(driver), tool.folder / "vendors/pocl.icd")


def outcomes(view):
    return {row["device"]: (row["version"], row["outcome"]) for row in view["replays"]
            if row["driver"] == "PoCL"}


@pytest.mark.slow
@pytest.mark.parametrize("program", ["event-released-in-own-callback"])
def test_an_upgrade_in_place_is_retested_and_found_to_be_the_fix(minimized, serve, program):
    icd_file("pocl-7.1")
    tool = minimized(program)
    found = tool.json("triage", "last", "--no-experiments", "--no-minimize")
    assert (found["blame"], found["driver_changes"]) == ("unknown", [])

    server = serve("--jobs", 1, tool=tool)
    upgrade(tool, "pocl-7.1")
    [job] = server.finished_jobs()
    assert (job["kind"], job["device"]) == ("retest", "pocl")

    view = server.get(f"reports/{found['id']}")
    assert outcomes(view) == {"pocl": ("7.1", "passed"), "pocl@3.1": ("3.1", "reproduced")}
    assert view["driver_changes"] == [{"driver": "PoCL", "broke_in": None, "fixed_in": "7.1"}]
    assert (view["cause"], view["blame"]) == (found["cause"], "driver")
    for verb in ["show"], ["export", "--format", "mail", "-o", "-"], ["triage", "--no-minimize"]:
        assert "Fixed in PoCL 7.1." in tool.run(*verb, "last").stdout

    upgrade(tool, "pocl-3.1")
    tool.run("replay", "last", status=1)
    wait_for(lambda: outcomes(tool.json("show", "last")) == {
        "pocl": ("3.1", "reproduced"), "pocl@7.1": ("7.1", "passed")})


def commit_driver(tool, message, library):
    """A tree whose build gives a libpocl.so that stands for `library`."""
    (tool.folder / "build").mkdir(exist_ok=True)
    (tool.folder / "build/Makefile").write_text(
        "all:\n\tmkdir -p lib/CL\n\tcc -shared -o lib/CL/libpocl.so -Wl,--no-as-needed "
        f"{library} -Wl,-rpath,$(dir {library})\n")
    tool.execute("git", "add", "build/Makefile", status=0)
    tool.execute("git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit",
                 "--allow-empty", "-m", message, status=0)


@pytest.mark.slow
@pytest.mark.parametrize("program", ["goto-into-barrier-loop"])
def test_the_manuals_bisection_finds_the_commit_that_brought_the_fault(crashed, program):
    sound = icd_file("intel").read_text().strip()
    faulty = icd_file("pocl-5.0").read_text().strip()
    tool = crashed(program)
    tool.execute("git", "init", status=0)
    for message, library in [("first", sound), ("second", sound), ("the fault", faulty),
                             ("later", faulty), ("no build", "missing.so"), ("still", faulty),
                             ("again", faulty), ("more", faulty), ("last", faulty)]:
        commit_driver(tool, message, library)
    tool.execute("make", "-C", "build", status=0)
    tool.execute("git", "bisect", "start", "HEAD", "HEAD~8", status=0)

    manual = (ROOT / "docs/maintaining.md").read_text()
    commands = re.findall(r"^\$ (crashtool devices add tree .*|git bisect .*)", manual, re.M)
    # With POCL_BUILDING, a packaged PoCL would look for its devices where it was built.
    script = "\n".join(commands).replace(" ID ", " last ").replace("--env POCL_BUILDING=1", "")
    tool.execute("sh", "-ec", script, status=0,
                 env={"PATH": f"{CRASHTOOL.parent}:{tool.env['PATH']}"})

    assert "# skip: " in tool.execute("git", "bisect", "log").stdout
    assert tool.execute("git", "log", "-1", "--format=%s", "bisect/bad").stdout == "the fault\n"


@pytest.mark.exhaustive
@pytest.mark.parametrize("program", ["event-released-in-own-callback"])
def test_the_page_says_where_it_was_fixed(crashed, serve, browser, program):
    tool = crashed(program)
    tool.run("devices", "add", "newer", "--icd", icd_file("pocl-7.1"))
    tool.run("triage", "last", "--no-experiments", "--no-minimize")

    browser.sign_in(serve(tool=tool))
    browser.click(tool.json("list")[0]["title"])
    wait_for(lambda: "Fixed in PoCL 7.1." in browser.driver.page_source)
