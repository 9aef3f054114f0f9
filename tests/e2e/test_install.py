"""Installed from packages or from a clone, it does the main job for an ordinary user."""
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from support.paths import BUILD, ROOT
from support.tool import Tool

pytestmark = pytest.mark.slow

NOBODY = 65534


@pytest.fixture
def user():
    """A Tool in a folder that an ordinary user can reach; pytest's own are private."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        yield Tool(Path(folder))


def make(user, *arguments, tree=ROOT):
    build = [f"BUILD={BUILD}"] if tree == ROOT else []
    user.execute("make", "-C", tree, f"-j{os.cpu_count()}", *build, *arguments,
                 env={"MAKEFLAGS": ""}, status=0)


def files_below(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def do_the_main_job(user, prefix):
    for name in ["tonemap.c", "tonemap.cl"]:
        shutil.copy(ROOT / "examples" / name, user.folder)

    identity = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
    # A cache apart from the build's: ccache makes that one as root, and PoCL then has no device.
    env = {"PATH": f"{prefix}/bin:/usr/bin:/bin", "HOME": str(user.folder),
           "XDG_CACHE_HOME": str(user.folder / "user-cache")}

    def shell(command, status=0):
        return user.execute("sh", "-c", command, env=env, status=status, **identity).stdout

    shell("crashtool doctor && cc -g tonemap.c -o tonemap -lOpenCL")
    shell("crashtool run -- ./tonemap; exit $?", status=139)
    assert "histogram" in shell("crashtool triage last")
    assert "count_brightness" in shell("crashtool export last --format mail")
    shell("crashtool export last --format c -o repro.c && cc repro.c -o repro -lOpenCL")
    shell("./repro; exit $?", status=139)


def test_from_a_clone_that_is_gone(user):
    if not (ROOT / ".git").exists():
        pytest.skip("this tree is no git checkout, so there is nothing to clone")

    clone = user.folder / "clone"
    user.execute("git", "clone", "-q", f"file://{ROOT}", clone, status=0)
    make(user, "install", "CFLAGS=-O0", f"PREFIX={user.folder}/prefix", tree=clone)
    shutil.rmtree(clone)

    do_the_main_job(user, user.folder / "prefix")


def test_from_the_packages(user):
    make(user, "deb")
    [recorder] = BUILD.glob("deb/crashtool-recorder_*.deb")
    [tool] = BUILD.glob("deb/crashtool_*.deb")

    needs = user.execute("dpkg-deb", "--field", recorder, "Depends", status=0).stdout
    assert "libdw1" in needs and "clang" not in needs and "microhttpd" not in needs
    assert "crashtool-sender" in user.execute("dpkg-deb", "--contents", recorder).stdout
    user.execute("apt-get", "--simulate", "--no-install-recommends", "install", recorder, tool,
                 status=0)

    postinst = user.execute("dpkg-deb", "--info", tool, "postinst", status=0).stdout
    assert "adduser --system" in postinst

    for package in [recorder, tool]:
        user.execute("dpkg-deb", "--extract", package, "root", status=0)
    do_the_main_job(user, user.folder / "root" / "usr")


def test_manuals_and_completion_are_installed_and_removed(user):
    places = [f"DESTDIR={user.folder}/stage", "PREFIX=/opt/crashtool"]
    prefix = user.folder / "stage" / "opt" / "crashtool"
    make(user, "install", *places)

    for section, word in [("1", "--hang-timeout"), ("3", "crashtool_annotate")]:
        path = prefix / f"share/man/man{section}/crashtool.{section}"
        page = user.execute("man", "--warnings", "-l", path,
                            env={"LC_ALL": "C", "MANWIDTH": "200"}, status=0)
        assert word in page.stdout and page.stderr == ""

    def complete(*words):
        script = ('source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _crashtool; '
                  'echo "${COMPREPLY[@]}"')
        completion = prefix / "share/bash-completion/completions/crashtool"
        return user.execute("bash", "-c", script, completion,
                            prefix / "bin" / "crashtool", *words, status=0).stdout.split()

    assert complete("mini") == ["minimize"]
    assert complete("replay", "--all") == ["--all-devices"]
    assert complete("show", "") == ["last"]
    unit = prefix / "lib/systemd/system/crashtool.service"
    assert "/opt/crashtool/bin/crashtool" in unit.read_text()

    make(user, "uninstall", *places)
    assert files_below(user.folder / "stage") == []
