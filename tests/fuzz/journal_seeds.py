"""Writes the journals of real crashes as seeds for journal_fuzz.c.

Usage: journal_seeds.py CORPUS-FOLDER
"""
import os
import re
import struct
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from support.crashes import Crashes
from support.paths import RECORDER
from support.tool import Tool

PROGRAMS = ["event-released-in-own-callback", "image-write-rejected",
            "included-header-struct-mismatch", "linked-units-disagree-on-signature",
            "released-event-in-wait-list", "truncated-program-binary"]
LONGEST_RUN = 2048  # longer ones are data and stacks, which the reader only copies
PATIENCE = 20


def open_journal(process):
    while process.poll() is None:
        with suppress(OSError):
            for link in Path(f"/proc/{process.pid}/fd").iterdir():
                if "memfd:crashtool" in os.readlink(link):
                    return open(link, "rb")
    sys.exit(f"{process.args[0]} ended before its journal was found")


def record_journal(tool, command):
    env = {**tool.env, "OPENCL_LAYERS": str(RECORDER), "CRASHTOOL_BUDGET": "16M"}
    with subprocess.Popen(command, cwd=tool.folder, env=env, stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL) as process, open_journal(process) as journal:
        with suppress(subprocess.TimeoutExpired):
            process.wait(PATIENCE)
        process.kill()
        return journal.read()


def extents(journal):
    for run in re.finditer(rb"[^\0](?:\0{0,48}[^\0])*", journal):
        data = run[0][:LONGEST_RUN]
        yield struct.pack("II", run.start(), len(data)) + data
    yield struct.pack("II", len(journal) - 1, 1) + journal[-1:]


def main():
    with tempfile.TemporaryDirectory() as folder:
        tool = Tool(Path(folder))
        crashes = Crashes(tool.folder / "programs")
        for name in PROGRAMS:
            journal = record_journal(tool, crashes.command(name))
            (Path(sys.argv[1]) / name).write_bytes(b"".join(extents(journal)))


main()
