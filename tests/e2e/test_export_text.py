"""Mail and Markdown, and a stranger's text in every format."""
import ast
import html
import re
import socket

import pytest

from support.exports import build, export, in_one_line, parse_mail, program_in
from support.handmade import IN_KERNEL, SIGSEGV, Handmade
from support.traces import TRACES

POCL = {"platform": "Portable Computing Language", "driver_version": "3.1", "name": "pthread"}

HOSTILE = {
    "quotes": b"a\"b'c\\\"\"\"d\\",
    "comment": b"*/ int injected = ; /* ",
    "trigraphs": b"??/ ??= *??/\n/ ???/",
    "newlines": b"x\nBcc: spy@example.org\r\n\nimport nothing\rFrom here",
    "escape codes": b"\x1b[2J\x1b]0;title\x07\xc2\x9b\xe2\x80\xae",
    "invalid UTF-8": b"\xff\xfe\xc3(\xed\xa0\x80",
    "formats": b"%s%n {queue} <x> \x01 coding: rot13 =?utf-8?q?=0A?=",
    "markup": b"```\n<img src=x> [a](http://example.org) www.example.org *b* | # @all",
    "length": "\U0001F600".encode() * 3000,
}


def hostile_report(tool, raw):
    """The text wherever a report has any; as it is in the trace, and as far as JSON can hold it."""
    text = raw.decode(errors="replace")
    trace = Handmade()
    program = trace.program(b"kernel void k(global int *p) {}\n" + raw)
    trace.clBuildProgram(program=program, options=raw, **trace.on_device)
    kernel = trace.make("kernel", "clCreateKernel", {"name": text}, program=program, name=raw)
    trace.hostForeignCall(name=raw)
    launch = trace.launch(kernel, trace.buffer(4))

    frame = {"function": text, "file": text, "arguments": [{"name": text, "value": text}]}
    return trace.store(
        tool, {**IN_KERNEL, "kernel": text, "message": text, "call_number": launch["began"]},
        application={"name": text, "version": text}, host={"system": text}, notes=[text],
        device={"platform": text, "name": text, "driver_version": text},
        threads=[{"frames": [frame]}])


def assert_harmless_on_a_terminal(text):
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e]", text)


def strict_export(tool, format):
    """Fails on invalid UTF-8."""
    tool.run("export", "last", "--no-check", "--format", format, "-o", "exported")
    text = (tool.folder / "exported").read_bytes().decode()
    assert_harmless_on_a_terminal(text)
    return text


@pytest.fixture(params=HOSTILE)
def raw(request, tool):
    hostile_report(tool, HOSTILE[request.param])
    return HOSTILE[request.param]


def test_text_stays_text_in_c(tool, raw):
    (tool.folder / "repro.c").write_text(strict_export(tool, "c"))
    (tool.folder / "print.c").write_text('#define main unused_main\n#include "repro.c"\n'
                                         '#undef main\nint main(void) { fputs(source, stdout); }\n')
    done = tool.execute("cc", "-Wall", "-Wextra", "-Wno-return-type", "-trigraphs", "print.c", "-o",
                        "print", "-lOpenCL", status=0)
    assert done.stderr == ""

    tool.execute("sh", "-c", "./print > printed", status=0)
    assert (tool.folder / "printed").read_bytes().endswith(b"{}\n" + raw)


def test_text_stays_text_in_python(tool, raw):
    tree = ast.parse(strict_export(tool, "python").encode())
    imported = {alias.name for node in ast.walk(tree) if isinstance(node, ast.Import)
                for alias in node.names}
    assert imported == {"sys", "numpy", "pyopencl"}

    strings = [node.value.encode() if isinstance(node.value, str) else node.value
               for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    assert strings.count(raw) >= 1
    assert b"kernel void k(global int *p) {}\n" + raw in strings


def test_text_stays_text_in_mail(tool, raw):
    message = parse_mail(strict_export(tool, "mail"))
    assert list(message) == ["Subject", "Date", "MIME-Version", "Content-Type",
                             "Content-Transfer-Encoding"]
    assert "SIGSEGV" in message["Subject"] and "\n" not in message["Subject"]
    assert_harmless_on_a_terminal(message["Subject"])


def test_text_stays_text_in_markdown(tool, raw):
    page = tool.execute("cmark-gfm", "--unsafe", "-e", "table", "-e", "strikethrough",
                        input=strict_export(tool, "markdown"), status=0).stdout
    ours = "h1 h2 p ul li strong pre code table thead tbody tr th td".split()
    assert set(re.findall(r"<(\w+)", page)) <= set(ours)
    assert page.count("<h1>") == 1 and page.count("<h2>") == 3

    if raw.isascii() and raw.decode().isprintable():
        assert f"Note:</strong> {raw.decode().strip()}<" in html.unescape(page)


# ---- Mail


def plain_report(tool, source="kernel void scale(global int *p) { *p = 1; }", options="", **facts):
    trace = Handmade()
    launch = trace.launch(trace.kernel("scale", source, options), trace.buffer(4))
    fault = {**IN_KERNEL, "kernel": "scale", "call_number": launch["began"]}
    return trace.store(tool, {**fault, **facts.pop("fault", {})}, device=POCL, **facts)


def test_git_send_email_takes_the_mail(tool):
    text = export(plain_report(tool), "mail", "--to", "Zoë <list@example.org>, b@example.org",
                  "--from", "A. N. Other <me@example.org>", "--in-reply-to", "1.2@example.org")
    message = parse_mail(text)
    assert message["Subject"] == "Re: [PoCL 3.1] SIGSEGV in kernel scale"
    assert message["To"] == "Zoë <list@example.org>, b@example.org"
    assert message["In-Reply-To"] == message["References"] == "<1.2@example.org>"

    (tool.folder / "report.eml").write_text(text)
    done = tool.execute("git", "-c", "user.name=Me", "-c", "user.email=me@example.org",
                        "send-email", "--dry-run", "--confirm=never", "report.eml",
                        env={"HOME": str(tool.folder)}, status=0)
    assert "Dry-OK" in done.stdout and "list@example.org" in done.stdout


def test_wrapped_prose_gives_mailers_no_orders(tool):
    plain_report(tool, fault={"kernel": "Cc: spy@example.org From here " * 20})
    assert not re.search(r"(?m)^(Cc:|From )", export(tool, "mail"))


@pytest.mark.parametrize("flags, words", [
    (["-f", "mail", "--to", "a@example.org\nBcc: spy@example.org"], "--to takes an address"),
    (["-f", "mail", "--from", "nobody"], "--from takes an address"),
    (["-f", "mail", "--in-reply-to", "<a@b>\nX: y"], "--in-reply-to takes a message id"),
    (["-f", "c", "--to", "a@example.org"], "need --format mail"),
    (["-f", "pdf"], "the formats are c, python, mail, markdown and report"),
    ([], "say what to write"),
])
def test_bad_flags_get_one_clear_line(tool, flags, words):
    done = plain_report(tool).run("export", "last", *flags, status=2)
    assert words in done.stderr.splitlines()[0]
    assert done.stdout == ""


def test_unwritable_output_gets_one_clear_line(tool):
    done = plain_report(tool).run("export", "last", "-f", "report", "-o", "no/such/x", status=1)
    assert len(done.stderr.splitlines()) == 1 and "no/such/x" in done.stderr


def test_unchecked_program_is_not_called_a_reproducer(tool):
    message = parse_mail(export(plain_report(tool), "mail"))
    body = in_one_line(message.get_content())
    assert "No confirmed reproducer" in body and "has not been built or run" in body
    assert program_in(message) == export(tool, "c")
    build(tool, program_in(message))


def test_large_report_says_what_was_left_out(tool):
    source = "kernel void scale(global int *p) {\n" + "    *p += 12345;\n" * 4000 + "}\n"
    frames = [{"function": f"level{n}", "arguments": [{"name": "s", "value": "x" * 900}]}
              for n in range(500)]
    plain_report(tool, source, threads=[{"frames": frames}], notes=["word " * 150] * 100)

    body = in_one_line(parse_mail(export(tool, "mail")).get_content())
    assert re.search(r"It is left out, as its \d+ KB are too much", body)
    assert "Left out to keep this short" in body
    assert "kernel void scale(global int *p) {" in body


@pytest.mark.parametrize("format", ["mail", "markdown", "c", "python"])
@pytest.mark.parametrize("home", ["/home/ingrid", "/Users/ingrid", "/gpfs/lab7/ingrid", "/root"])
def test_nobody_is_named(tool, format, home):
    user, host = "ottilie", socket.gethostname()
    if host in ("debian", "fedora", "localhost", "ubuntu") or len(host) < 2:
        host = user
    frame = {"function": "load", "file": f"{home}/src/load.c", "module": f"{home}/bin/app",
             "arguments": [{"name": "path", "value": f'0x10 "{home}/data/in.bin"'},
                           {"name": "who", "value": f'0x20 "{user} on {host}"'}]}
    source = f'#line 1 "{home}/k.cl"\n// see {home}/k.cl\nkernel void scale(global int *p) {{}}'
    plain_report(tool, source, f"-I{home}/include -DN=4 -I {home}/more",
                 threads=[{"frames": [frame]}], notes=[f"{home}/k.h could not be read."],
                 fault={"message": f"app: {home}/src/load.c:9: Assertion failed."})

    text = export(tool, format, env={"USER": user})
    assert "-DN=4" in text and "k.cl" in text
    assert not re.search(rf"ingrid|lab7|/root|{user}| on {re.escape(host)}\b", text)


def test_user_is_learnt_from_a_home_path(tool):
    plain_report(tool, application={"name": "app", "executable": "/home/ingrid/app"},
                 fault={"message": "ingrid@workstation7: no licence for ingrid"})
    assert not re.search("ingrid|workstation7", export(tool, "mail"))


def test_reply_to_a_pasted_report_asks_for_what_is_missing(tool):
    pasted = (b"From: someone@example.org\nSubject: it crashes\nMessage-ID: <7@example.org>\n\n" +
              TRACES["gdb-bt.goto-into-barrier-loop"].text)
    (tool.folder / "in.eml").write_bytes(pasted)
    tool.run("import", "in.eml")

    message = parse_mail(export(tool, "mail", check=True))
    assert (message["Subject"], message["In-Reply-To"]) == ("Re: it crashes", "<7@example.org>")
    assert "Which device was it" in in_one_line(message.get_content())
    assert "  crashtool run -- PROGRAM" in message.get_content()

    refusal = tool.run("export", "last", "--format", "c", status=1)
    assert "holds no OpenCL calls" in refusal.stderr


def test_report_file_is_read_on_another_machine(tool):
    shown = plain_report(tool, fault={"signal": SIGSEGV}).json("show", "last")
    program = export(tool, "c")
    tool.run("export", "last", "--format", "report", "-o", "sent.crash")
    assert (tool.folder / "sent.crash").stat().st_mode & 0o077 == 0

    elsewhere = {"CRASHTOOL_HOME": str(tool.folder / "elsewhere")}
    tool.run("import", "sent.crash", env=elsewhere)
    assert tool.json("show", "last", env=elsewhere) == shown
    assert export(tool, "c", env=elsewhere) == program
