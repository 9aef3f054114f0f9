"""Treats exports as their readers would: builds, runs and parses them without crashtool."""
import email
import email.policy
import re
import sys

PROSE_WIDTH = 72


def export(tool, format, *flags, **options):
    """The text of the last report in that format, unchecked unless `check` is set."""
    if not options.pop("check", False):
        flags = ("--no-check", *flags)
    return tool.run("export", "last", "--format", format, *flags, **options).stdout


def build(tool, text):
    """The command that runs a C export, which must build without a warning."""
    (tool.folder / "repro.c").write_text(text)
    done = tool.execute("cc", "-Wall", "-Wextra", "repro.c", "-o", "repro", "-lOpenCL", status=0)
    assert done.stderr == ""
    return ["./repro"]


def prepare(tool, format, text):
    if format == "c":
        return build(tool, text)
    (tool.folder / "repro.py").write_text(text)
    return [sys.executable, "repro.py"]


def run_export(tool, format, **options):
    return tool.execute(*prepare(tool, format, export(tool, format)), **options)


def in_one_line(text):
    """Wrapped prose and comments, joined again."""
    return " ".join(re.sub(r"(?m)^ \*|^#(?= )", "", text).split())


def parse_mail(text):
    """The message, having asserted all that a mailing list asks of it."""
    raw = text.encode()
    message = email.message_from_bytes(raw, policy=email.policy.strict)
    assert not message.defects
    assert not any(message[name].defects for name in message)
    assert message.get_content_type() == "text/plain"

    assert len(raw) < 32000
    assert max(map(len, raw.split(b"\n"))) <= 998
    assert raw.split(b"\n\n")[0].isascii()

    # Code is indented, and prose is not, or is the first line of a fact.
    prose = message.get_content().split("\n/*\n")[0]
    for line in prose.splitlines():
        assert line.startswith("  ") or len(line) <= PROSE_WIDTH or " " not in line[10:], line
    return message


def program_in(message):
    body = message.get_content()
    return body[body.index("\n/*\n") + 1:]
