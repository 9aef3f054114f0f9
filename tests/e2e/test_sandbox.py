"""A stranger's report cannot read or write the user's files. Every report here is harmless."""
import shutil

import pytest

from support.drivers import SYSTEM_POCL
from support.handmade import Handmade, replay
from support.paths import CRASHTOOL

# Native code in a kernel, as any report can hold: it faults if it can open the file.
OPENER = r"""
kernel void opener(global const char *path, int flags)
{
    long result;
    __asm__ volatile("syscall" : "=a"(result) : "a"(2L), "D"(path), "S"((long)flags), "d"(0600L)
                     : "rcx", "r11", "memory");
    if (result >= 0)
        *(volatile global int *)64 = 1;
}
"""
READ = 0
CREATE = 0o101


@pytest.fixture
def secret(tool):
    path = tool.folder / "secret.h"
    path.write_text("#define SECRET 1\n")
    return path


def opening(tool, path, flags):
    if tool.execute("uname", "-m").stdout.strip() != "x86_64":
        pytest.skip("the kernel's system call is written for x86-64")

    trace = Handmade()
    name = bytes(path) + b"\0"
    trace.launch(trace.kernel("opener", OPENER), trace.buffer(len(name), name), flags)
    return trace.store(tool)


def test_source_cannot_include_a_file(tool, secret):
    trace = Handmade()
    trace.kernel("k", f'#include "{secret}"\nkernel void k(void) {{}}')
    row = replay(trace.store(tool))
    assert row["outcome"] == "build-failed" and "file not found" in row["detail"]
    assert replay(tool, "--no-sandbox")["outcome"] == "passed"


def test_kernel_cannot_write_a_file(tool):
    target = tool.folder / "written"
    replay(opening(tool, target, CREATE))
    assert not target.exists()

    replay(tool, env={"CRASHTOOL_SANDBOX": "off"})
    assert target.exists()


@pytest.mark.slow
def test_kernel_cannot_read_the_database(tool):
    opening(tool, tool.home / "crashtool.db", READ)
    assert replay(tool)["outcome"] == "passed"
    assert replay(tool, "--no-sandbox")["outcome"] == "reproduced"


def test_options_and_settings_that_name_files_reach_no_driver(tool, secret):
    log = tool.folder / "log"
    trace = Handmade()
    trace.environment = {"OCLGRIND_LOG": str(log), "OCLGRIND_BUILD_OPTIONS": f"-include {secret}"}
    trace.kernel("k", "#if defined SECRET || __has_include(<secret.h>) || KEPT != 1\n"
                 "#error leaked\n#endif\nkernel void k(void) {}",
                 options=f"-I{tool.folder} -include {secret} -DKEPT=1")

    assert replay(trace.store(tool), "-d", "oclgrind", "--no-sandbox")["outcome"] == "passed"
    assert not log.exists()


def test_header_name_cannot_write_a_file(tool):
    target = tool.folder / "written.h"
    trace = Handmade()
    trace.clCompileProgram(program=trace.program("kernel void k(void) {}"), header_count=1,
                           headers=[trace.program("/* harmless */")],
                           header_names=["../" * 12 + str(target)], **trace.on_device)
    assert replay(trace.store(tool), "--no-sandbox")["outcome"] == "passed"
    assert not target.exists()


def test_without_a_sandbox_it_refuses_until_told(tool):
    Handmade().store(tool)
    tools = tool.folder / "bin"
    tools.mkdir()
    no_bubblewrap = {"PATH": str(tools)}

    for verb in ("replay", "debug"):
        done = tool.run(verb, "last", env=no_bubblewrap, status=None)
        assert done.returncode != 0 and done.stderr.count("\n") == 1
        assert "no sandbox" in done.stderr and "--no-sandbox" in done.stderr

    (tools / "bwrap").symlink_to(shutil.which("false"))
    assert "bwrap failed" in tool.run("replay", "last", env=no_bubblewrap, status=125).stderr
    tool.run("replay", "last", "--no-sandbox", env=no_bubblewrap, status=0)


def test_debugger_is_confined_too(tool, secret):
    Handmade().store(tool, {"signal": 11, "place": "call"})
    done = tool.run("debug", "last", "--", "-batch", "-ex", f"shell cat {secret}", status=None)
    assert "No such file" in done.stderr and "SECRET" not in done.stdout


def test_a_driver_that_only_the_linkers_cache_finds_is_seen(tool):
    """As ROCm's is: in /opt, with no path in its .icd, and with a library in a second folder."""
    driver, helper = tool.folder / "rocm" / "lib", tool.folder / "amdgpu" / "lib"
    pocl = SYSTEM_POCL.read_text().strip()
    for folder, name, needed in [(helper, "libhelper.so", [f"-l:{pocl}"]),
                                 (driver, "libvendor.so", [f"-L{helper}", "-lhelper"])]:
        folder.mkdir(parents=True)
        tool.execute("cc", "-shared", "-xc", "/dev/null", "-o", folder / name,
                     f"-Wl,-soname,{name}", "-Wl,--no-as-needed", *needed, status=0)
    (tool.folder / "vendors" / "pocl.icd").write_text("libvendor.so\n")
    tool.execute("/sbin/ldconfig", "-X", "-C", tool.folder / "cache", driver, helper, status=0)

    Handmade().store(tool)
    done = tool.execute("bwrap", "--dev-bind", "/", "/", "--ro-bind", tool.folder / "cache",
                        "/etc/ld.so.cache", CRASHTOOL, "replay", "last", "--device", "pocl")
    assert "passed" in done.stdout, done.stderr


def test_doctor_names_what_keeps_the_sandbox_away(tool):
    script = ("echo 0 >/proc/sys/user/max_user_namespaces; "
              'exec setpriv --bounding-set=-all "$0" doctor')
    done = tool.execute("unshare", "--user", "--map-root-user", "sh", "-c", script, CRASHTOOL)
    assert "allows no user namespaces" in done.stdout and "max_user_namespaces" in done.stdout
    assert "this report" not in done.stdout and "install bubblewrap" not in done.stdout
