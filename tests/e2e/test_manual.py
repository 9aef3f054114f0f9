"""The manual: its links lead somewhere, and the commands in its `sh` blocks do what it says."""
import contextlib
import os
import re
import signal
import subprocess
import sys

import pytest

from support.paths import BUILD, ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
GUIDES = [page for page in sorted((ROOT / "docs").glob("*.md")) if "```sh\n" in page.read_text()]


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def script_of(page):
    """A command must succeed, unless a comment gives its status."""
    commands = "".join(re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.S | re.M))
    return re.sub(r"^(.*?) +# exits with (\d+).*", r"status=0; \1 || status=$?; [ $status = \2 ]",
                  commands, flags=re.M)


@pytest.mark.exhaustive
@pytest.mark.parametrize("page", GUIDES, ids=lambda page: page.stem)
def test_a_guides_commands_work(tool, page):
    for name in "examples", "scripts", "tests":
        (tool.folder / name).symlink_to(ROOT / name)
    (tool.folder / "build").symlink_to(BUILD)
    folders = [str(BUILD / "bin"), os.path.dirname(sys.executable), os.environ["PATH"]]
    settings = {**tool.env, "PATH": os.pathsep.join(folders)}
    del settings["XDG_CACHE_HOME"]  # which holds the extra drivers

    with subprocess.Popen(["bash", "-exc", script_of(page)], cwd=tool.folder, env=settings,
                          stdin=subprocess.DEVNULL, start_new_session=True) as shell:
        try:
            assert shell.wait() == 0
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGTERM)
