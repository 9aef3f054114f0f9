"""Runs `crashtool triage`, and notes the processor time used so far at each line of progress."""
import contextlib
import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from support.paths import CRASHTOOL


@dataclass
class TimedTriage:
    steps: list  # of CPU seconds and a line
    cpu_seconds: float
    findings: dict

    def seconds_until(self, words):
        return next(seconds for seconds, line in self.steps if words in line)


def all_processes():
    """Each one's id, its parent's, and the ticks that it and its ended children have used."""
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            fields = path.read_text().rpartition(")")[2].split()
            yield int(path.parent.name), int(fields[1]), sum(map(int, fields[11:15]))


def family_cpu_seconds(pid):
    processes = list(all_processes())

    def ticks_below(ancestor):
        return sum(ticks + ticks_below(child) for child, parent, ticks in processes
                   if parent == ancestor)

    own = sum(ticks for each, _, ticks in processes if each == pid)
    return (own + ticks_below(pid)) / os.sysconf("SC_CLK_TCK")


def timed_triage(tool, *options):
    output = tool.folder / "triage.json"
    with output.open("w") as findings:
        process = subprocess.Popen([CRASHTOOL, "triage", "--json", *options, "last"], env=tool.env,
                                   stdout=findings, stderr=subprocess.PIPE, text=True)

    steps = [(family_cpu_seconds(process.pid), line.rstrip()) for line in process.stderr]
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, steps
    return TimedTriage(steps, usage.ru_utime + usage.ru_stime, json.loads(output.read_text()))
