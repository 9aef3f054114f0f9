"""New and reopened buckets are announced once, to a real webhook and a real mail server."""
import hmac
import json
import re
import signal
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest

from support.mail_server import MailServer
from support.receivers import SECRET
from support.service import made_up_report, make_certificate, pack, unpack, wait_for
from support.tool import Tool

PAGE = "https://example.org/gpu/crashes"
GENERAL = f"[announce]\npublic_url = {PAGE}/\n"
pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data", "ignore:Requiring AUTH")


@pytest.fixture
def mail():
    receiver = MailServer()
    yield receiver
    receiver.stop()


@pytest.fixture
def settings(tmp_path):
    def write(*parts):
        (tmp_path / "announce.conf").write_text(GENERAL + "".join(parts))
        return tmp_path / "announce.conf"
    return write


def waiting(server):
    with closing(sqlite3.connect(server.tool.home / "crashtool.db", timeout=60)) as db:
        return db.execute("SELECT count(*) FROM announcements").fetchone()[0]


def settle(server):
    wait_for(lambda: waiting(server) == 0)


def fix(server, bucket, version):
    server.request("PATCH", f"buckets/{bucket}", {"state": "fixed", "fixed_in": version},
                   status=200)


def diagnose_all(tool):
    for report in reversed(tool.json("list")):
        tool.run("triage", report["id"], "--no-minimize", "--no-experiments")


def test_a_new_bucket_and_each_return_are_announced_once(serve, settings, webhook, mail):
    server = serve("--announce", settings(webhook.start().section(), f"secret = {SECRET}\n",
                                          mail.start().section()))
    bucket = server.send(made_up_report())["bucket"]
    server.send(made_up_report())
    settle(server)
    for fixed_in, crashing in ("2.0", ["1.5", "2.0", "2.1"]), ("3.0", ["3.0"]):
        fix(server, bucket, fixed_in)
        for version in crashing:
            server.send(made_up_report(version=version))
        settle(server)
        server.stop(signal.SIGKILL)
        server.start()

    # A maintainer who opens it knows already.
    fix(server, bucket, "4.0")
    server.request("PATCH", f"buckets/{bucket}", {"state": "open"}, status=200)
    settle(server)

    assert webhook.events() == [("new", bucket), ("reopened", bucket), ("reopened", bucket)]
    new, back, _ = webhook.taken
    assert new.json["url"] == f"{PAGE}/buckets/{bucket}" and new.json["url"] in new.json["text"]
    assert re.search(r"Cause: +not known", new.json["text"])
    assert re.search(r"Back in: +viewer 2.0\nFixed in: +2.0", back.json["text"])
    assert new.headers["Idempotency-Key"] == new.json["id"] != back.json["id"]
    assert new.headers["Crashtool-Signature"] == "sha256=" + hmac.new(
        SECRET.encode(), new.body, "sha256").hexdigest()

    assert [message["Subject"] for message in mail.taken] == [
        f"[crashtool] {heading}: SIGSEGV in kernel blur"
        for heading in ["New bucket", *["Fixed bucket came back"] * 2]]
    assert mail.taken[0].envelope.rcpt_tos == ["a@example.org", "b@example.org"]
    assert new.json["url"] in mail.taken[0].get_content()


def test_it_waits_for_the_cause(serve, settings, webhook, tool, crashes):
    server = serve("--jobs", 1, "--announce", settings(webhook.start().section()))
    tool.record(*crashes.command("two-bad-reads"), "price", status=-11)
    tool.run("upload", "last", env=server.client_settings("stack"))
    post, = wait_for(lambda: webhook.taken)

    cause = server.get("buckets")["buckets"][0]["cause"]
    assert cause and post.json["bucket"]["cause"] == cause
    assert cause[:20] in post.json["text"]


def test_a_bucket_whose_triage_fails_or_never_ends_is_announced(serve, settings, webhook):
    server = serve("--announce", settings(webhook.section()))
    failed, stuck = (server.send(made_up_report(kernel))["bucket"] for kernel in "ab")
    wait_for(lambda: len(server.get("jobs")["jobs"]) == 2)
    server.stop()
    with closing(sqlite3.connect(server.tool.home / "crashtool.db")) as db, db:
        db.execute("UPDATE jobs SET state = 'failed' WHERE bucket = ?", [failed])
        db.execute("UPDATE jobs SET not_before = 1 << 40")

    webhook.start()
    server.start("--jobs", 1)
    wait_for(lambda: waiting(server) == 1)
    server.stop()
    assert webhook.events() == [("new", failed)]

    settings("wait = 1\n", webhook.section())
    settle(server.start("--jobs", 1))
    assert webhook.events() == [("new", failed), ("new", stuck)]


def test_a_bucket_that_is_marked_a_duplicate_meanwhile_is_not_new(serve, settings, webhook):
    server = serve("--announce", settings(webhook.section()))
    copy, original = (server.send(made_up_report(kernel))["bucket"] for kernel in "ab")
    server.request("PATCH", f"buckets/{copy}", {"state": "duplicate", "duplicate_of": original},
                   status=200)
    server.stop()

    webhook.start()
    settle(server.start())
    assert webhook.events() == [("new", original)]


def test_nothing_is_lost_while_a_receiver_is_down(serve, settings, webhook, mail):
    server = serve("--announce", settings(webhook.section(), mail.start().section()))
    buckets = [server.send(made_up_report(kernel))["bucket"] for kernel in "abc"]
    wait_for(lambda: waiting(server) == 3 and "Connection refused" in server.log.read_text())
    server.stop(signal.SIGKILL)

    webhook.answer = lambda post: 200 if len(webhook.offered) > 1 else 503
    webhook.start()
    settle(server.start())
    assert webhook.events() == [("new", bucket) for bucket in buckets]
    assert len(mail.taken) == 3

    assert "HTTP status 503" in server.log.read_text()
    assert SECRET not in server.log.read_text()
    for source in "cmdline", "environ":
        assert SECRET.encode() not in Path(f"/proc/{server.process.pid}/{source}").read_bytes()


def test_an_attempt_that_a_kill_cuts_off_is_made_again_with_its_id(serve, settings, webhook):
    killed = threading.Event()
    webhook.answer = lambda post: 200 if killed.is_set() else killed.wait() and None
    server = serve("--announce", settings(webhook.start().section()))
    server.send(made_up_report())
    wait_for(lambda: webhook.offered)
    server.stop(signal.SIGKILL)
    killed.set()

    settle(server.start())
    first, second = webhook.offered
    assert first.json["id"] == second.json["id"]


def test_a_message_that_is_refused_holds_up_no_other(serve, settings, webhook, mail):
    webhook.answer = lambda post: 400 if b"kernel bad" in post.body else 200
    mail.answer = lambda message: "554 No" if "kernel bad" in message["Subject"] else "250 OK"
    server = serve("--announce", settings(webhook.start().section(), mail.start().section()))
    bad, good = (server.send(made_up_report(kernel))["bucket"] for kernel in ("bad", "good"))
    wait_for(lambda: webhook.taken and mail.taken)
    server.stop()
    assert "the message with SMTP status 554" in server.log.read_text()

    webhook.answer, mail.answer = lambda post: 200, lambda message: "250 OK"
    settle(server.start())
    assert webhook.events() == [("new", good), ("new", bad)] and len(mail.taken) == 2


def test_what_came_while_it_was_off_is_not_announced(serve, settings, webhook):
    announce = "--announce", settings(webhook.start().section())
    server = serve()
    old = server.send(made_up_report("old"))["bucket"]
    fix(server, old, "2.0")
    for options in announce, ():
        server.stop()
        server.start(*options)
    server.send(made_up_report("between"))
    server.stop()

    server.start(*announce)
    server.send(made_up_report("between"))
    server.send(made_up_report("old", version="2.0"))
    settle(server)
    assert webhook.events() == [("reopened", old)]


def test_triage_that_merges_and_parts_buckets_leaves_one_announcement_a_bug(
        serve, settings, webhook, tool, crashes):
    server = serve("--announce", settings(webhook.section()), tool=tool)
    server.stop()
    for arguments in ["price"], ["price", "far"]:
        tool.record(*crashes.command("two-bad-reads"), *arguments, status=-11)
    assert len(tool.json("buckets")) == 2
    diagnose_all(tool)

    webhook.start()
    settle(server.start())
    server.stop()
    price, = (bucket["id"] for bucket in tool.json("buckets"))
    assert webhook.events() == [("new", price)]

    # Another bug reopens it, until triage has told the two apart.
    fix(server.start(), price, "2.0")
    server.stop()
    user = Tool(tool.folder / "user")
    user.record(*crashes.command("two-bad-reads"), "amount", status=-11)
    user.run("export", "last", "--format", "report", "-o", "amount.crash")
    members = unpack((user.folder / "amount.crash").read_bytes())
    report = json.loads(members["report.json"])
    report["application"]["version"] = "2.0"
    (tool.home / "spool/amount.crash").write_bytes(
        pack(members | {"report.json": json.dumps(report).encode()}))
    assert tool.json("buckets")[0]["reopened_by"]
    tool.run("triage", "last", "--no-minimize", "--no-experiments")

    settle(server.start())
    assert webhook.events() == [("new", price), ("new", tool.json("show", "last")["bucket"])]
    assert "`amounts`" in webhook.taken[1].json["bucket"]["cause"]


def test_a_reports_text_stays_text(serve, settings, webhook, mail):
    kernel = "é\"```<!channel>@here\r\nBcc: x@y.z\r\n.\r\n=?utf-8?q?a?="
    version = "<https://example.net|1>\n```\x1b[2J" + "w" * 3000
    server = serve("--announce", settings(webhook.start().section(), "text_only = yes\n",
                                          mail.start().section()))
    server.send(made_up_report(kernel, version))
    settle(server)

    assert list(webhook.taken[0].json) == ["text"]
    _, block, rest = webhook.taken[0].json["text"].split("```")
    assert "&lt;!channel&gt;" in block and not rest and len(block) < 1500
    assert not re.search(r"[<>`\r\x1b]|@\w|://", block)

    message, = mail.taken
    assert "Bcc" not in message and not message.defects
    assert 'é"```<!channel>' in message["Subject"] and "\n" not in message["Subject"]
    assert "Reproducer:" in message.get_content() and "\x1b" not in message.get_content()


@pytest.mark.parametrize("scheme", ["smtp", "smtps"])
def test_the_settings_can_be_tried_with_tls_and_a_password(tool, settings, webhook, mail, scheme):
    certificate = make_certificate(tool.folder)
    webhook.start(certificate)
    mail.start(certificate, scheme)

    def attempt(trust, password, status):
        file = settings(webhook.section("https"), trust, mail.section(scheme), trust,
                        f"tls = yes\nuser = me\npassword = {password}\n")
        done = tool.run("announce", file, status=status)
        assert SECRET not in done.stdout + done.stderr
        return done.stdout

    assert attempt("", SECRET, 1).count("ca_file can name") == 2
    assert not webhook.taken and not mail.taken

    trust = f"ca_file = {certificate[0]}\n"
    assert "the user and password with SMTP status 535" in attempt(trust, SECRET + "!", 1)
    assert attempt(trust, SECRET, 0).count(" sent") == 2
    assert webhook.taken[0].json["event"] == "test" and PAGE in mail.taken[0].get_content()


def test_mail_does_not_go_without_the_tls_that_it_needs(tool, settings, mail):
    done = tool.run("announce", settings(mail.start().section(), "tls = yes\n"), status=1)
    assert "offers no TLS" in done.stdout and not mail.taken


@pytest.mark.parametrize("text, complaint", [
    ("", "names no receiver"),
    ("wait = soon\n", "wait is a whole number"),
    (f"[webhook]\nhttps://127.0.0.1/{SECRET}\n", "line 4 is neither"),
    (f"[webhook]\nurl = file:///{SECRET}\n", "[webhook]: url must be like"),
    (f"[webhook]\nurl = http://127.0.0.1/{SECRET}\ntls = yes\n", "unencrypted"),
    (f"[webhook]\nuri = {SECRET}\n", "number 1 is none of url"),
    ("[webhook]\n[webhook]\n", "line 4 repeats a section"),
    ("[pager]\n", "a section is"),
    ("[mail]\nurl = smtp://127.0.0.1\nfrom = a@example.org\n", "to must be"),
    (f"[mail]\nurl = smtp://127.0.0.1\npassword = {SECRET}\n", "user and password go together"),
])
def test_wrong_settings_get_one_line_without_their_secrets(tool, settings, text, complaint):
    done = tool.run("serve", "--listen", "127.0.0.1:0", "--announce", settings(text), status=1)
    assert complaint in done.stderr and done.stderr.count("\n") == 1 and SECRET not in done.stderr
