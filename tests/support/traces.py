"""The pasted traces of tests/fixtures/traces, each with its expected result above its text."""
import re
from pathlib import PurePosixPath

from support.paths import FIXTURES

SEPARATOR = b"\n-----\n"
PRIOR_OUTPUT = "Just before the crash the text says: "


class Trace:
    def __init__(self, path):
        head, self.text = path.read_bytes().split(SEPARATOR, 1)
        lines = head.decode().splitlines()
        self.name = path.stem
        self.expected = [line for line in lines if line and not line.startswith("#")]

    def is_mangled(self):
        """Whether the text has been through mail already, or has mixed the lines of processes."""
        return bool(re.match(r"mail-|archive-|made-up\.(macos|localised|stop-line|open-mpi-two)",
                             self.name))


TRACES = {path.stem: Trace(path) for path in sorted((FIXTURES / "traces").glob("*.txt"))}


def frame_line(frame):
    arguments = ", ".join(f"{pair['name']}={pair['value']}" for pair in frame["arguments"])
    words = [frame["function"] or "??"]
    if arguments:
        words.append(f"({arguments})")
    if frame["file"]:
        words.append(f"at {frame['file']}:{frame['line']}")
    if frame["module"]:
        words.append(f"in {PurePosixPath(frame['module']).name}")
    if frame["inlined"]:
        words.append("(inlined)")
    return " ".join(words)


def summary(report):
    """What `show --json` gave, as the lines of a fixture's head."""
    fault = report["fault"]
    application = report["application"]
    facts = {
        "title": report["title"],
        "message": fault["message"],
        "address": fault["has_address"] and fault["address"],
        "access": fault["access"] != "unknown" and fault["access"],
        "call": report["call"],
        "kernel": report["kernel"],
        "status": fault["status"],
        "driver": report["device"]["platform"] and report["driver"],
        "program": " ".join(filter(None, [application["name"], application["version"]])),
        "process": application["process_id"],
        "system": report["host"]["system"],
        "null": "; ".join(report["null_arguments"]),
        "missing": ", ".join(report["missing"]),
        "threads": len(report["threads"]),
    }
    frames = report["frames"] + report["python_frames"]
    return ([f"{name}: {value}" for name, value in facts.items() if value]
            + [f"note: {note}" for note in report["notes"] if not note.startswith(PRIOR_OUTPUT)]
            + [f"frame: {frame_line(frame)}" for frame in frames])
