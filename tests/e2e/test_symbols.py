"""Stripped programs, and the debug files that name their frames afterwards."""
import http.server
import json
import re
import secrets
import shutil
import socket
import subprocess
import threading

import pytest

from support.paths import APPS
from support.service import pack, unpack, wait_for
from support.tool import Tool

SOURCE = APPS / "faults/shipped.c"
BUILDS = {"first": [], "second": ["-DPADDED"], "fixed-address": ["-no-pie"]}


def shell(command, folder):
    subprocess.run(command, shell=True, check=True, cwd=folder)


class Shipped:
    """Each build as whole/app, as the stripped bin/app and as app.debug, and their reports."""

    def __init__(self, crashes):
        self.crashes = crashes

    def build(self, name="first"):
        def make(folder):
            shell(f"mkdir whole bin && cc -g -O2 {' '.join(BUILDS[name])} {SOURCE} -o whole/app"
                  " -lOpenCL -pthread && objcopy --only-keep-debug whole/app app.debug"
                  " && strip -o bin/app whole/app", folder)
        return self.crashes.once(f"shipped.{name}", make)

    def report(self, fault="store", build="first", program="bin/app"):
        def capture(folder):
            tool = Tool(folder)
            tool.record(self.build(build) / program, fault)
            tool.run("export", "last", "--format", "report", "-o", "saved.crash")
        name = f"shipped.{build}.{fault}.{program.replace('/', '-')}"
        return self.crashes.once(name, capture) / "saved.crash"

    def again(self, *which, change=lambda report: None, **how):
        """The same crash under a new id."""
        members = unpack(self.report(*which, **how).read_bytes())
        report = json.loads(members["report.json"]) | {"id": secrets.token_hex(6)}
        change(report)
        return pack(members | {"report.json": json.dumps(report).encode()})

    def build_id(self, name="first"):
        notes = subprocess.check_output(["readelf", "-n", self.build(name) / "bin/app"], text=True)
        return re.search(r"Build ID: (\w+)", notes)[1]


@pytest.fixture
def shipped(crashes):
    return Shipped(crashes)


@pytest.fixture
def files(tmp_path):
    (tmp_path / "debug").mkdir()
    return tmp_path / "debug"


def store(tool, report):
    (tool.folder / "new.crash").write_bytes(report)
    return tool.json("import", "new.crash")[0]["id"]


def own_frames(view):
    return [[(frame["function"], frame["file"], frame["line"], frame["inlined"])
             for frame in thread["frames"] if frame["module"].endswith("/app")]
            for thread in view["threads"]]


def functions(view):
    return [frame["function"] for frame in view["frames"][:3]]


NAMED = ["store", "fill", "prepare"]


@pytest.mark.parametrize("fault, build", [("store", "first"), ("store", "fixed-address"),
                                          ("handler", "first"), ("call", "first")])
def test_a_stored_report_becomes_what_the_unstripped_program_gives(tool, shipped, fault, build):
    stripped = store(tool, shipped.again(fault, build))
    assert not any(frame[0] for frame in own_frames(tool.json("show", stripped))[0])
    bucket = tool.json("buckets")[0]["id"]

    added = tool.run("symbols", "add", shipped.build(build) / "app.debug")
    assert "reports that gained names: 1" in added.stderr
    named = tool.json("show", stripped)
    whole = tool.json("show", store(tool, shipped.again(fault, build, "whole/app")))

    assert own_frames(named)[0] == own_frames(whole)[0]
    assert sorted(frame[0] for thread in own_frames(named) for frame in thread) == sorted(
        frame[0] for thread in own_frames(whole) for frame in thread)
    assert named["caller"]["line"] and named["caller"] == whole["caller"]
    assert named["call_at_fault"]["site"] == whole["call_at_fault"]["site"]
    assert [(row["id"], row["count"], row["title"]) for row in tool.json("buckets")] == [
        (bucket, 2, whole["title"])]


def test_a_cause_that_was_found_before_gains_the_names(tool, shipped):
    store(tool, shipped.again("call"))
    found = tool.json("triage", "last", "--no-minimize", "--no-experiments")
    assert "?? in app+0x" in found["cause"]

    tool.run("symbols", "add", shipped.build())
    shown = tool.run("show", "last").stdout
    assert re.search(r"Cause .*clReleaseKernel \(use_released_kernel at shipped.c:\d+", shown)
    assert re.search(r"Made in +use_released_kernel at shipped.c:\d+, from main", shown)
    assert "app+0x" not in shown


@pytest.mark.parametrize("layout", [
    "mkdir -p a/b/c && cp {build}/whole/app a/b/c/any-name && ln -s .. a/circle && mkfifo a/pipe",
    "mkdir -p .build-id/{start} && ln -s {build}/app.debug .build-id/{start}/{rest}.debug",
    "objcopy --compress-debug-sections=zlib {build}/app.debug app.debug",
    "objcopy --compress-debug-sections=zlib-gnu {build}/app.debug app.debug",
    "cp {build}/bin/app app && strip -g -o names {build}/whole/app && cp {build}/app.debug z",
    "cp {build}/app.debug a && cp {other}/app.debug b && dwz -m common -M /nowhere/common a b",
    "cp {build}/app.debug good && head -c 99999 /dev/zero >junk &&"
    " objcopy --update-section .debug_info=junk --remove-section .debug_line good larger",
])
def test_folders_as_makers_keep_them(tool, shipped, files, layout):
    store(tool, shipped.again())
    tool.run("symbols", "add", files)
    build_id = shipped.build_id()
    shell(layout.format(build=shipped.build(), other=shipped.build("second"), start=build_id[:2],
                        rest=build_id[2:]), files)

    assert functions(tool.json("show", "last")) == NAMED
    assert "app" not in [row["module"] for row in tool.json("symbols", "missing")]


def test_only_the_build_id_chooses_a_file(tool, shipped, files):
    build_id = shipped.build_id()
    shell(f"mkdir -p .build-id/{build_id[:2]} && cp {shipped.build('second')}/app.debug . &&"
          f" cp app.debug .build-id/{build_id[:2]}/{build_id[2:]}.debug &&"
          f" head -c 3000 {shipped.build()}/app.debug >arriving", files)

    def point_outside(report):
        whole = str(shipped.build() / "whole/app")
        for frame in report["threads"][0]["frames"]:
            frame["module"] = whole
        report["modules"][0] |= {"path": whole, "build_id": f"../../../../../..{whole}"}

    honest, crafted = store(tool, shipped.again()), store(tool, shipped.again(change=point_outside))
    tool.run("symbols", "add", files)
    assert functions(tool.json("show", honest))[0] is None
    assert (build_id, "app", 1) in [(row["build_id"], row["module"], row["reports"])
                                    for row in tool.json("symbols", "missing")]

    shutil.copy(shipped.build() / "app.debug", files / "arriving")
    assert functions(tool.json("show", honest)) == NAMED
    assert functions(tool.json("show", crafted))[0] is None


def test_names_come_first_and_lines_once_the_supplement_is_there(tool, shipped, files):
    shell(f"cp {shipped.build()}/app.debug a && cp {shipped.build('second')}/app.debug b &&"
          " dwz -m ../common a b", files)
    store(tool, shipped.again())
    assert "needs the file that dwz made" in tool.run("symbols", "add", files).stderr
    assert own_frames(tool.json("show", "last"))[0][0] == ("fill", None, 0, False)

    shutil.move(files.parent / "common", files)
    assert functions(tool.json("show", "last")) == NAMED
    assert tool.json("buckets")[0]["title"] == "SIGSEGV in store"


def test_a_backtrace_of_systemd_coredump_gains_names(tool, shipped):
    frames = tool.json("show", store(tool, shipped.again()))["frames"][:3]
    lines = [f"#{index}  {int(frame['address'], 16):#018x} n/a (app + {frame['offset']})"
             for index, frame in enumerate(frames)]
    text = "\n".join(["Process 7 (app) of user 1000 dumped core.", "",
                      f"Module app with build-id {shipped.build_id()}",
                      "Stack trace of thread 7:", *lines, ""])
    [pasted] = tool.json("import", input=text)
    tool.run("symbols", "add", shipped.build())
    assert functions(tool.json("show", pasted["id"])) == NAMED


def test_sources_are_checked_listed_and_removed(tool, files):
    assert "No such file" in tool.run("symbols", "add", "absent", status=1).stderr
    assert "no URL" in tool.run("symbols", "add", "file:///tmp", status=2).stderr
    assert tool.json("symbols", "add", "debug/") == [
        {"source": str(files), "builds": 0, "problem": None}]

    files.rmdir()
    assert "No such file" in tool.json("symbols")[0]["problem"]
    tool.run("symbols", "remove", "debug")
    assert "was not added" in tool.run("symbols", "remove", "debug", status=1).stderr


# ---- A server


def wait_for_names(server, receipt):
    return wait_for(lambda: (view := server.get(f"reports/{receipt['id']}"))["caller"]["line"]
                    and view)


def counts(server):
    return {row["id"]: row["count"] for row in server.get("buckets")["buckets"]}


def crash(tool, server, program, fault="store"):
    """Runs it as a user would, and waits until the server has taken it."""
    total = sum(counts(server).values())
    tool.record(program, fault, env=server.client_settings("stack"))
    wait_for(lambda: sum(counts(server).values()) > total)


def test_one_bug_has_one_bucket_through_all_builds(tool, shipped, files, serve):
    server = serve("--samples", 1)
    first, second = (server.send(shipped.again(build=build)) for build in ("first", "second"))
    assert first["bucket"] != second["bucket"]
    server.request("PATCH", f"buckets/{second['bucket']}", {"note": "seen"}, status=200)

    server.tool.run("symbols", "add", files)
    for build in "first", "second":
        shutil.copy(shipped.build(build) / "app.debug", files / build)
    assert functions(wait_for_names(server, first)) == NAMED
    wait_for(lambda: counts(server) == {second["bucket"]: 2})
    assert server.get(f"buckets/{first['bucket']}")["title"] == "SIGSEGV in store"

    for program in shipped.build() / "bin/app", shipped.build("second") / "bin/app":
        crash(tool, server, program)
    assert len(server.get("reports")["reports"]) == 2
    crash(tool, server, shipped.build() / "whole/app")
    assert counts(server) == {second["bucket"]: 5}


@pytest.fixture
def announcing(serve, webhook, tmp_path):
    settings = tmp_path / "announce.conf"
    settings.write_text("[announce]\npublic_url = https://example.org\n" + webhook.section())
    webhook.start()
    return serve("--announce", settings)


def test_a_known_bug_in_a_new_build_is_not_announced(shipped, announcing, webhook):
    server = announcing
    for build in "first", "second":
        server.tool.run("symbols", "add", shipped.build(build))

    first = server.send(shipped.again())
    assert wait_for(lambda: webhook.taken)[0].json["bucket"]["title"] == "SIGSEGV in store"
    server.send(shipped.again(build="second"))
    other = server.send(shipped.again("call"))
    wait_for(lambda: len(webhook.taken) > 1)
    assert webhook.events() == [("new", first["bucket"]), ("new", other["bucket"])]


def test_a_fixed_bucket_does_not_come_back_for_another_callers_crash(shipped, announcing, webhook):
    def of_version_2(report):
        report["application"]["version"] = "2.0"

    server = announcing
    server.tool.run("symbols", "add", shipped.build())
    fixed = server.send(shipped.again("top"))["bucket"]
    wait_for(lambda: webhook.taken)
    server.request("PATCH", f"buckets/{fixed}", {"state": "fixed", "fixed_in": "2.0"}, status=200)

    receipt = server.send(shipped.again("bottom", change=of_version_2))
    other = wait_for_names(server, receipt)["bucket"]
    wait_for(lambda: len(webhook.taken) > 1)
    assert webhook.events() == [("new", fixed), ("new", other)]
    assert server.get(f"buckets/{fixed}")["state"] == "fixed"


def test_names_part_two_callers_of_one_helper(tool, shipped, serve):
    server = serve("--samples", 1)
    top, bottom = (server.send(shipped.again(fault)) for fault in ("top", "bottom"))
    assert top["bucket"] == bottom["bucket"]

    server.tool.run("symbols", "add", shipped.build())
    other = wait_for_names(server, bottom)["bucket"]
    assert counts(server) == {top["bucket"]: 1, other: 1}

    crash(tool, server, shipped.build() / "bin/app", "bottom")
    wait_for(lambda: counts(server) == {top["bucket"]: 1, other: 2})


@pytest.fixture
def debuginfod(tool, files):
    """The URL of elfutils' own server, which serves `files` and looks again each second."""
    if not shutil.which("debuginfod"):
        pytest.skip("debuginfod is not installed")
    tool.execute("cc", "-shared", "-fPIC", APPS.parent / "support/loopback_only.c", "-o", "bind.so",
                 status=0)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    command = ["debuginfod", "-F", "-t1", "-d", tool.folder / "index", f"-p{port}", files]
    with subprocess.Popen(command, env=tool.env | {"LD_PRELOAD": str(tool.folder / "bind.so")},
                          stderr=subprocess.DEVNULL) as process:
        yield f"http://127.0.0.1:{port}"
        process.kill()


def test_a_server_fetches_from_debuginfod(shipped, files, serve, debuginfod):
    server = serve()
    receipt = server.send(shipped.again())
    server.tool.run("symbols", "add", debuginfod)

    shell(f"cp {shipped.build()}/app.debug ../a && cp {shipped.build('second')}/app.debug ../b &&"
          " dwz -m ../common ../a ../b && mv ../a ../b ../common .", files)
    assert functions(wait_for_names(server, receipt)) == NAMED
    assert server.tool.json("symbols")[0]["builds"] == 2

    server.tool.run("symbols", "remove", debuginfod)
    assert not list((server.tool.home / "symbols").iterdir())


@pytest.fixture
def mock():
    """mock(answer) gives a URL at which answer(request) replies, and the paths asked there."""
    servers = []

    def start(answer):
        asked = []

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                asked.append(self.path)
                answer(self)

        servers.append(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=servers[-1].serve_forever, daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}", asked

    yield start
    for server in servers:
        server.shutdown()


def reply(request, status, body=b"", **headers):
    request.send_response(status)
    for name, value in headers.items():
        request.send_header(name, value)
    request.end_headers()
    request.wfile.write(body)


def test_a_silent_debuginfod_holds_nothing_up(shipped, files, serve, mock):
    released = threading.Event()
    url, asked = mock(lambda request: released.wait())
    server = serve()
    server.tool.run("symbols", "add", url)
    server.tool.run("symbols", "add", files)
    server.send(shipped.again(build="second"))
    wait_for(lambda: asked)

    shutil.copy(shipped.build() / "app.debug", files)
    wait_for_names(server, server.send(shipped.again()))
    assert server.stop() == 0 and len(asked) == 1
    released.set()


def test_only_a_named_debuginfod_is_asked_and_it_is_not_believed(tool, shipped, mock):
    right = (shipped.build() / "app.debug").read_bytes()
    wrong = (shipped.build("second") / "app.debug").read_bytes()
    unnamed, asked_unnamed = mock(lambda request: reply(request, 200, right))
    redirecting, _ = mock(lambda request: reply(request, 302, Location=unnamed + request.path))
    mistaken, asked = mock(lambda request: reply(request, 200, wrong))

    def add_path(report):
        report["modules"][-1]["build_id"] = "../../metrics?0123456789abcdef"

    tool.env["DEBUGINFOD_URLS"] = unnamed
    store(tool, shipped.again(change=add_path))
    assert "answered 302" in tool.run("symbols", "add", redirecting).stderr
    assert "no debug file of the build" in tool.run("symbols", "add", mistaken).stderr

    assert functions(tool.json("show", "last"))[0] is None
    assert not asked_unnamed
    assert asked and all(re.fullmatch("/buildid/[0-9a-f]{40}/debuginfo", path) for path in asked)
