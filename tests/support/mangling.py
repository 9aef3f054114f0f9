"""Does to a pasted trace what mail programs, terminals and list archives do."""
import html
import re
import textwrap
from email.message import EmailMessage

GREETING = "Hello,\n\nthis looks like bug #12 again (see the log at 10:30):\n\n"
SIGNATURE = "\nThanks\n\n-- \nA. Reporter <reporter@example.org> | room #3 (second floor)\n"


def each_line(text, change):
    return "".join(f"{piece}\n" for line in text.splitlines() for piece in change(line) or [""])


def quote(text, mark="> "):
    return each_line(text, lambda line: [mark + line])


def wrap_words(text, width):
    return each_line(text, lambda line: textwrap.wrap(line, width, break_long_words=False,
                                                      break_on_hyphens=False))


def wrap_paths(text, width):
    """Also breaks after a slash and before `::` or `<`, as Apple Mail does."""
    def wrap(line):
        lines = [""]
        for piece in re.split(r"(?<=[ /])|(?=::|<)", line):
            if lines[-1] and len(lines[-1] + piece) > width:
                lines.append("")
            lines[-1] += piece
        return [line.rstrip() for line in lines]

    return each_line(text, wrap)


def cut(text, width):
    """At a fixed column, even inside a word or a number, as a terminal does."""
    return each_line(text, lambda line: [line[at:at + width] for at in range(0, len(line), width)])


def join(text):
    return " ".join(text.split())


def as_mail(text, subtype="plain", attached=False, **encoding):
    message = EmailMessage()
    message["From"] = "reporter@example.org"
    message["Subject"] = "Crash in a kernel"
    message["Date"] = "Tue, 02 Jun 2009 10:00:00 +0000"
    message["Message-ID"] = "<first@example.org>"
    if attached:
        message.set_content("The log is attached.")
        message.add_attachment(text.encode(), "application", "octet-stream", filename="gdb.log")
    else:
        message.set_content(text, subtype, **encoding)
    return message.as_bytes()


def as_mbox(*texts):
    return b"".join(b"From reporter at example.org  Tue Jun  2 10:00:00 2009\n"
                    + as_mail(text, cte="quoted-printable") + b"\n" for text in texts)


def wrappings(text, widths):
    for width in widths:
        yield f"words-{width}", wrap_words(text, width)
        yield f"paths-{width}", wrap_paths(text, width)
        yield f"cut-{width}", cut(text, width)
        yield f"words-{width}-quoted", quote(wrap_words(text, width))
        yield f"paths-{width}-quoted-twice", quote(wrap_paths(text, width), ">> ")
        yield f"cut-{width}-quoted", quote(cut(text, width))
        yield f"quoted-words-{width}", wrap_words(quote(text), width)
        yield f"words-{width}-quoted-joined", join(quote(wrap_words(text, width)))


def layouts(text):
    yield "prose", GREETING + text + SIGNATURE
    yield "quoted", GREETING + quote(text) + SIGNATURE
    yield "quoted-thrice", quote(text, "> > > ")
    yield "indented", quote(text, "    ")
    yield "fenced", f"```\n{text}```\n"
    yield "double-spaced", text.replace("\n", "\n\n")
    yield "joined", join(text)
    yield "quoted-joined", join(GREETING + quote(text) + SIGNATURE)
    yield "crlf", text.replace("\n", "\r\n")
    yield "cr", text.replace("\n", "\r")
    yield "bom", "\ufeff" + text
    yield "no-break-spaces", text.replace(" ", "\xa0")
    yield "curly-quotes", text.replace('"', "\u201d").replace("'", "\u2019")
    yield "entities", html.escape(quote(text))
    yield "colours", re.sub(r"0x[0-9a-f]+", "\x1b[34m\\g<0>\x1b[m", text)
    yield "twice", text + "\nOn Monday you wrote:\n" + quote(text)


def encodings(text):
    page = "<div>" + html.escape(text).replace("\n", "<br>") + "</div>"
    yield "latin-1", text.replace(" ", "\xa0").encode("latin-1")
    yield "utf-16", text.encode("utf-16")
    yield "quoted-printable", as_mail(text, cte="quoted-printable")
    yield "base64", as_mail(text, cte="base64").replace(b"\n", b"\r\n")
    yield "utf-16-mail", as_mail(text, cte="base64", charset="utf-16")
    yield "html", as_mail(page, "html")
    yield "attached", as_mail(text, attached=True)
    yield "mbox", as_mbox("No crash in this one.", text)


def manglings(text, widths):
    """Pairs of a name and bytes."""
    for name, mangled in [*layouts(text), *wrappings(text, widths)]:
        yield name, mangled.encode()
    yield from encodings(text)
