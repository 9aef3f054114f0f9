"""`crashtool import` on the text that debuggers and checkers print, and on report files."""
import json
import sqlite3
from contextlib import closing
from email.message import EmailMessage

import pytest

from support import mangling
from support.drivers import has_pocl_3_1
from support.paths import CRASHTOOL
from support.service import compress, made_up_report
from support.tool import Tool
from support.traces import TRACES, summary

CLEAN = [name for name, trace in TRACES.items() if not trace.is_mangled()]
SIZE_LIMIT = 4 << 20
NULL_OPTIONS = TRACES["gdb-bt.null-build-options"].text.decode()
IN_KERNEL = TRACES["gdb-bt.private-array-stack-overflow"].text.decode()


def paste(tool, text):
    """Imports text or bytes, and gives the rows that `import --json` prints."""
    path = tool.folder / "pasted"
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return tool.json("import", path)


def shown(tool, text):
    (row,) = paste(tool, text)
    return tool.json("show", row["id"])


def stop_in(call, function="main", file="app.c"):
    return ("Program received signal SIGSEGV, Segmentation fault.\n"
            f"#0  0x00007ffff7955611 in {call} () from /lib/libOpenCL.so.1\n"
            f"#1  0x0000555555555209 in {function} () at {file}:14\n")


@pytest.mark.parametrize("name", TRACES)
def test_a_trace_gives_its_expected_result(tool, name):
    reports = [tool.json("show", row["id"]) for row in paste(tool, TRACES[name].text)]
    assert [line for report in reports for line in summary(report)] == TRACES[name].expected


@pytest.mark.parametrize("widths", [
    pytest.param([40, 72], id="common"),
    pytest.param(range(30, 121, 3), id="many", marks=pytest.mark.slow),
])
@pytest.mark.parametrize("name", CLEAN)
def test_a_mangled_trace_is_the_same_report(tool, name, widths):
    """An id digests the fault, and each frame's address, function, module, file and line."""
    (clean,) = paste(tool, TRACES[name].text)
    files = dict(mangling.manglings(TRACES[name].text.decode(), widths))
    for file, content in files.items():
        (tool.folder / file).write_bytes(content)

    rows = tool.json("import", *files)
    assert len(rows) == len(files)
    assert [file for file, row in zip(files, rows) if row["id"] != clean["id"]] == []


@pytest.mark.parametrize("name", ["gdb-bt.goto-into-barrier-loop", "lldb.null-build-options"])
@pytest.mark.parametrize("mangle", [mangling.wrap_words, mangling.wrap_paths, mangling.cut])
def test_a_mangled_trace_that_comes_first_has_the_same_arguments_and_bucket(tool, name, mangle):
    def solid(lines):
        return ["".join(line.split()) for line in lines]

    report = shown(tool, mangling.quote(mangle(TRACES[name].text.decode(), 50)))
    assert solid(summary(report)) == solid(TRACES[name].expected)

    tool.run("rm", report["id"])
    assert paste(tool, TRACES[name].text)[0]["bucket"] == report["bucket"]


def test_a_template_keeps_its_name_wherever_the_line_breaks(tool):
    name = "ui::run<std::map<int, std::list<unsigned long> >, void (*)(char const*)>::operator()"
    frame = f"#0  0x0000000100412a90 in {name} (this=0x10) at tile.h:88\n"
    for width in range(24, 100, 5):
        report = shown(tool, mangling.quote(mangling.wrap_paths(frame, width)))
        assert [frame["function"] for frame in report["frames"]] == [name]
        tool.run("rm", report["id"])


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("case", ["goto-into-barrier-loop", "index-from-earlier-kernel",
                                  "null-build-options", "user-event-never-set",
                                  "host-array-as-kernel-argument", "image-write-rejected"])
def test_all_tools_put_one_crash_in_one_bucket(tool, case, order):
    # eu-stack does not show the signal of a core.
    names = [name for name in TRACES if name.endswith(case) and "eu-stack-core" not in name]
    for name in names[::order]:
        paste(tool, TRACES[name].text)
    assert len(names) > 1 and len(tool.json("buckets")) == 1


def slow(name):
    return pytest.param(name, marks=pytest.mark.slow)


@pytest.mark.parametrize("name", [
    "gdb-bt.null-build-options",
    "gdb-thread-apply-all-bt.index-from-earlier-kernel",
    pytest.param("mail-quoted.goto-into-barrier-loop", marks=pytest.mark.skipif(
        not has_pocl_3_1(), reason="the mail shows an assertion of PoCL 3.1's")),
    "valgrind.host-array-as-kernel-argument",
    slow("asan.staging-freed-before-write"),
    slow("eu-stack.user-event-never-set"),
    slow("gdb-bt-full.released-buffer-still-bound"),
    slow("gdb-bt.private-array-stack-overflow"),
    slow("gdb-bt.sampler-bad-handle"),
    slow("gdb-thread-apply-all-bt-full.overrun-aborts-in-free"),
    slow("lldb-bt-all.image-write-rejected"),
    slow("python-faulthandler.sampler-bad-handle"),
])
def test_a_pasted_trace_joins_its_captured_crash_in_either_order(crashed, tmp_path, name):
    first = crashed(name.rsplit(".", 1)[1])
    (captured,) = first.json("list")
    assert paste(first, TRACES[name].text)[0]["bucket"] == captured["bucket"]

    file = tmp_path / "captured.crash"
    first.run("export", captured["id"], "--format", "report", "-o", file)
    second = Tool(tmp_path / "second")
    (pasted,) = paste(second, TRACES[name].text)
    assert second.json("import", file)[0]["bucket"] == pasted["bucket"]


def test_a_report_file_is_stored_untrusted_even_from_a_pipe(crashed, tmp_path):
    first = crashed("null-build-options")
    first.run("export", "last", "--format", "report", "-o", tmp_path / "captured.crash")

    second = Tool(tmp_path / "second")
    second.execute("sh", "-c", 'cat ../captured.crash | "$0" import', CRASHTOOL, status=0)
    assert second.json("show", "last")["frames"] == first.json("show", "last")["frames"]
    with closing(sqlite3.connect(second.home / "crashtool.db")) as db:
        assert db.execute("SELECT trusted FROM reports").fetchall() == [(0,)]


def test_crashes_in_different_calls_functions_or_files_stay_apart(tool):
    paste(tool, stop_in("clFinish"))
    paste(tool, stop_in("clSetKernelArg"))
    paste(tool, stop_in("clFinish", function="step"))
    paste(tool, stop_in("clFinish", file="other.c"))
    paste(tool, "a: a.c:1: f: Assertion `0' failed.")
    paste(tool, "b: b.c:1: f: Assertion `0' failed.")
    paste(tool, "Segmentation fault (core dumped)")
    assert len(tool.json("buckets")) == 7


def test_a_mail_gives_its_crashes_its_date_and_its_id(tool):
    text = f"First:\n{NULL_OPTIONS}\nThen:\n{IN_KERNEL}"
    rows = paste(tool, mangling.as_mail(text, cte="base64"))
    assert [row["title"] for row in rows] == ["SIGSEGV in load_program",
                                              "SIGSEGV in kernel shuffle_table"]

    report = tool.json("show", rows[0]["id"])
    assert report["time"] == 1243936800
    assert {"name": "mail.message_id", "value": "first@example.org"} in \
        report["application"]["annotations"]


def mail_with(text, files, media_type="application/octet-stream"):
    message = EmailMessage()
    message["From"] = "reporter@example.org"
    message.set_content(text)
    for name, contents in files.items():
        message.add_attachment(contents, *media_type.split("/"), filename=name)
    return message.as_bytes()


@pytest.mark.parametrize("media_type", ["application/zstd", "text/x-apport"])
def test_a_report_file_attached_to_a_mail_is_stored_untrusted(tool, media_type):
    files = {"a.crash": made_up_report(id="0123456789ab"), "core.zst": compress(b"no report")}
    attached, pasted = paste(tool, mail_with(NULL_OPTIONS, files, media_type))
    assert (attached["id"], attached["title"]) == ("0123456789ab", "SIGSEGV in kernel blur")
    assert pasted["title"] == "SIGSEGV in load_program"
    with closing(sqlite3.connect(tool.home / "crashtool.db")) as db:
        assert db.execute("SELECT trusted FROM reports").fetchall() == [(0,), (0,)]


def test_an_attachment_that_is_only_named_like_a_report_file_is_read_as_text(tool):
    (row,) = paste(tool, mail_with("See the file.", {"app.crash": NULL_OPTIONS.encode()}))
    assert row["title"] == "SIGSEGV in load_program"


def test_a_mail_with_a_damaged_report_file_is_refused_whole(tool):
    mail = mail_with(NULL_OPTIONS, {"a.crash": made_up_report()[:-20]})
    [line] = tool.run("import", input=mail.decode(), status=1).stderr.splitlines()
    assert "the attachment a.crash: the report is damaged" in line
    assert tool.json("list") == []


def test_an_mbox_has_a_quoted_crash_once(tool):
    rows = paste(tool, mangling.as_mbox(NULL_OPTIONS, mangling.quote(NULL_OPTIONS), IN_KERNEL))
    assert len(rows) == 2


def test_two_bare_backtraces_are_two_crashes(tool):
    assert len(paste(tool, stop_in("clFinish").split("\n", 1)[1] + "#0  f (n=1) at f.c:3\n")) == 2


def test_importing_twice_adds_nothing(tool):
    first, second = (tool.json("import", input=NULL_OPTIONS)[0] for _ in range(2))
    assert (first["is_new"], second["is_new"]) == (True, False)
    assert [bucket["count"] for bucket in tool.json("buckets")] == [1]


@pytest.mark.parametrize("message", [
    "app: app.c:19: upload: Zusicherung »n > 0« nicht erfüllt.",
    "app\xa0: app.c\xa0:19\xa0:\xa0upload:  l'assertion «\xa0n > 0\xa0» a échoué.",
    "app: app.c:19: upload: Проверочное утверждение «n > 0» не выполнено.",
])
def test_a_localised_assertion_is_the_english_one(tool, message):
    fault = shown(tool, message)["fault"]
    assert fault["message"] == "app: app.c:19: upload: Assertion `n > 0' failed."


def test_the_frames_alone_give_the_assertion(tool):
    text = TRACES["gdb-bt.image-write-rejected"].text.decode()
    assert shown(tool, text[text.index("#0"):])["bucket"] == paste(tool, text)[0]["bucket"]


def test_a_pager_s_prompt_inside_a_frame_is_ignored(tool):
    prompt = "--Type <RET> for more, q to quit, c to continue without paging--c\n"
    paged = NULL_OPTIONS.replace("    device=", prompt + "    device=")
    assert summary(shown(tool, paged)) == TRACES["gdb-bt.null-build-options"].expected


def test_a_signal_handler_s_frames_are_dropped(tool):
    report = shown(tool, "#0  on_fault (number=11) at app.c:3\n#1  <signal handler called>\n"
                         "#2  0x0000555555555209 in step () at app.c:14\n")
    assert [frame["function"] for frame in report["frames"]] == ["step"]


def test_valgrind_s_complaint_counts_where_the_program_lives_on(tool):
    text = TRACES["valgrind.null-build-options"].text.decode()
    report = shown(tool, text[:text.index("Process terminating")])
    assert report["title"] == "SIGSEGV in load_program"
    assert "shows no signal" in report["notes"][0]


def test_show_says_what_is_missing_and_what_is_null(tool):
    paste(tool, TRACES["made-up.localised-two-crashes"].text)
    output = "".join(tool.run("show", row["id"]).stdout for row in tool.json("list"))
    for phrase in ("flags is null in tasks_load_program", "no backtrace", "no device"):
        assert phrase in output


def test_deep_recursion_is_shortened_with_a_note(tool):
    report = shown(tool, "".join(f"#{n} 0x0000555555555209 in down (n={n}) at a.c:3\n"
                                 for n in range(20000)))
    assert len(report["frames"]) == 256
    assert "too long" in report["notes"][0]


@pytest.mark.parametrize("text", [
    "\n",
    mangling.GREETING + "Is it a segmentation fault (like #3 or #4)?" + mangling.SIGNATURE,
    'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\nKeyError: 1\n',
    mangling.as_mail("Nothing here.").decode(),
])
def test_text_with_no_crash_is_refused(tool, text):
    assert "standard input: there is no crash" in tool.run("import", input=text, status=1).stderr
    assert tool.json("list") == []


def test_oversized_input_is_refused_without_reading_it_all(tool):
    assert "larger than 4 MiB" in tool.run("import", "/dev/zero", status=1).stderr

    padded = NULL_OPTIONS.ljust(SIZE_LIMIT)
    assert "larger than 4 MiB" in tool.run("import", "-", input=padded + " ", status=1).stderr
    assert len(paste(tool, padded)) == 1


def test_too_many_crashes_are_refused_whole(tool):
    text = "".join(f"#0 f{n} () at a.c:1\n" for n in range(1001))
    assert "more than 1000 crashes" in tool.run("import", input=text, status=1).stderr
    assert tool.json("list") == []


def test_one_bad_file_does_not_lose_the_others(tool):
    (tool.folder / "good").write_text(NULL_OPTIONS)
    (tool.folder / "damaged").write_bytes(b"\x28\xb5\x2f\xfd and no more")
    done = tool.run("import", "--json", "absent", "damaged", ".", "good", status=1)
    assert len(done.stderr.splitlines()) == 3
    assert [row["title"] for row in json.loads(done.stdout)] == ["SIGSEGV in load_program"]


REPETITIONS = {
    "frames": ("", "#1a"),
    "brackets": ("#1 0x1234 in f", "("),
    "arguments": ("#1 0x1234 in f (", "a=1,"),
    "assertions": ("", ":Assertion`"),
    "threads": ("", "TID 1:#0 0x1234 f\n"),
    "quotes": ("", "<a\n> > "),
    "versions": ("#1 0x1234 in f () from ", ".so.1"),
    "tracebacks": ("", 'File "a.py", line 1, in f\nCUDA error: invalid argument\n'),
    "ranks": ("", "[n:1] [0x123456]\n[n:2] Aborted x\n"),
    "json": ("", '"procName":"threads":[{'),
    "rows": ("Thread 0 Crashed:\n", "========= Host Frame: 0 a 0x12 "),
    "address-groups": ("From: a\nTo: ", "a:"),
    "nested-mails": ("From: a\n", "Content-Type: message/rfc822\n\n"),
    "tiny-mails": ("", "From a\nFrom: a\n\nx\n\n"),
}


@pytest.mark.parametrize("size", [200_000, pytest.param(SIZE_LIMIT - 100, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", REPETITIONS)
def test_repetitive_text_neither_crashes_nor_takes_quadratic_time(tool, name, size):
    start, unit = REPETITIONS[name]
    done = tool.execute("prlimit", "--cpu=30", CRASHTOOL, "import",
                        input=start + unit * (size // len(unit)))
    assert done.returncode in (0, 1)
    assert len(done.stderr.splitlines()) <= 1


def test_a_name_that_would_demangle_to_gigabytes_is_left_as_it_is(tool):
    name = "_Z1fI1pIiiE" + "".join(f"S0_IS{n}_S{n}_E" for n in "123456789ABCDEFGHIJKLMNOPQRSTUVW")
    report = shown(tool, f"/lib/a.so({name}Evv+0x1f)[0x7f3b2a41a35f]\n")
    assert report["frames"][0]["function"].startswith("_Z1f")
