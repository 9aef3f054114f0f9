"""Reports written call by call, for traces that no test program gives. Imported, they are a
stranger's, and so play in the sandbox."""
import hashlib
import json
import re
import secrets
import struct
import subprocess

from support.drivers import driver_settings, icd_file
from support.paths import ROOT

SIGSEGV = 11
IN_KERNEL = {"kind": "signal", "signal": SIGSEGV, "place": "kernel"}

USE_HOST_PTR = 1 << 3
COPY_HOST_PTR = 1 << 5
FINE_GRAINED = 1 | 1 << 10
OUTPUT = {"kind": "output"}

# It faults only on the right value, so that a reproduced fault shows that the value arrived.
TRIPWIRE = """
void trip(int got, int wanted)
{
    if (got == wanted)
        *(volatile global int *)(ulong)(8 * (got & 1) + 64) = 1;
}

kernel void tripwire(global const int *data, int wanted)
{
    trip(data[0], wanted);
}
"""

API_TABLE = ((ROOT / "api/opencl/table/calls.def").read_text() +
             (ROOT / "core/trace/host_steps.def").read_text())
API_NAMES = re.findall(r"^(?:API_CALL|HOST_STEP)\((\w+)", API_TABLE, re.MULTILINE)


def ints(*numbers):
    return struct.pack(f"{len(numbers)}i", *numbers)


def pointer(region, size=0, contents=None, offset=0):
    value = {"kind": "pointer", "object": region["object"], "number": offset, "size": size}
    return {**value, "size": len(contents), "data": contents} if contents else value


def wild(address):
    return {"kind": "wild", "number": address}


class Handmade:
    """Starts with a context and a queue. `handmade.clFinish(queue=...)` adds a call."""

    def __init__(self):
        self.objects, self.calls, self.blobs, self.environment = [], [], {}, {}
        self.clock = 0
        self.platform = self.object("platform")
        self.device = self.object("device")
        self.on_device = {"device_count": 1, "devices": [self.device]}
        self.context = self.make("context", "clCreateContext", **self.on_device)
        self.queue = self.make("queue", "clCreateCommandQueue", context=self.context,
                               device=self.device)

    def object(self, kind, **fields):
        self.objects.append({"id": len(self.objects) + 1, "kind": kind, **fields})
        return {"kind": "object", "object": len(self.objects)}

    def region(self, size, address=0x7F0000001000, **fields):
        return self.object("host", size=size, address=address, **fields)

    def encode(self, value):
        if isinstance(value, (str, bytes)):
            value = {"kind": "bytes", "data": value.encode() if isinstance(value, str) else value}
        if isinstance(value, list):
            return [self.encode(item) for item in value]
        if isinstance(value, dict) and "data" in value:
            value = dict(value)
            data = value.pop("data")
            value["blob"] = hashlib.sha256(data).hexdigest()
            self.blobs[value["blob"]] = data
        return value

    def add(self, call, /, entry=None, **arguments):
        """`entry` sets the call's own fields, such as its thread or status. Gives the entry."""
        self.clock += 2
        self.calls.append({"call": call, "began": self.clock - 1, "ended": self.clock,
                           "arguments": {k: self.encode(v) for k, v in arguments.items()},
                           **(entry or {})})
        return self.calls[-1]

    def __getattr__(self, call):
        if call not in API_NAMES:
            raise AttributeError(call)
        queued = {"queue": self.queue} if call.startswith("clEnqueue") else {}
        return lambda **arguments: self.add(call, **{**queued, **arguments})

    def make(self, kind, call, /, fields=None, **arguments):
        made = self.object(kind, **(fields or {}))
        self.add(call, **arguments)["result"] = made
        return made

    def program(self, source):
        return self.make("program", "clCreateProgramWithSource", context=self.context, count=1,
                         sources=[source])

    def kernel(self, name, source=TRIPWIRE, options="", program=None):
        if not program:
            program = self.program(source)
            self.clBuildProgram(program=program, options=options, **self.on_device)
        return self.make("kernel", "clCreateKernel", {"name": name}, program=program, name=name)

    def buffer(self, size, contents=None, **arguments):
        if contents:
            arguments.update(flags=COPY_HOST_PTR, host_ptr=pointer(self.region(size), 0, contents))
        return self.make("mem", "clCreateBuffer", {"size": size}, context=self.context, size=size,
                         **arguments)

    def set(self, kernel, index, value, **entry):
        if isinstance(value, dict) and value["kind"] == "pointer":
            return self.clSetKernelArgSVMPointer(kernel=kernel, index=index, value=value)

        data = ints(value) if isinstance(value, int) else value
        if isinstance(value, dict):
            value = {"kind": "bytes", "object": value["object"], "data": bytes(8)}
            return self.clSetKernelArg(kernel=kernel, index=index, size=8, value=value, entry=entry)
        return self.clSetKernelArg(kernel=kernel, index=index, size=len(data), value=data,
                                   entry=entry)

    def launch(self, kernel, *values, items=1, **arguments):
        for index, value in enumerate(values):
            self.set(kernel, index, value)
        return self.clEnqueueNDRangeKernel(kernel=kernel, dimensions=1, **{"global": [items]},
                                           **arguments)

    def trip_on(self, memory, wanted):
        return self.launch(self.kernel("tripwire"), memory, wanted)

    def save(self, path, fault=IN_KERNEL, **facts):
        folder = path.with_suffix(".parts")
        (folder / "blobs").mkdir(parents=True)
        report = {"format": 1, "id": secrets.token_hex(6), "time": 1700000000, "content": "data",
                  "fault": fault, **facts}
        settings = [{"name": name, "value": value} for name, value in self.environment.items()]
        lines = [{"format": 1, "api": "opencl", "environment": settings},
                 *({"object": item} for item in self.objects), *self.calls]

        files = {"report.json": json.dumps(report).encode(),
                 "trace.jsonl": "".join(json.dumps(line) + "\n" for line in lines).encode(),
                 **{f"blobs/{name}": data for name, data in self.blobs.items()}}
        for name, data in files.items():
            (folder / name).write_bytes(data)
        subprocess.run(["tar", "--zstd", "-cf", path, "-C", folder, *files], check=True)

    def store(self, tool, fault=IN_KERNEL, **facts):
        """Makes it the tool's `last` report."""
        path = tool.folder / f"{secrets.token_hex(4)}.crash"
        self.save(path, fault, **facts)
        tool.run("import", path)
        return tool


def endless():
    """A trace whose kernel, spin, never ends."""
    source = "kernel void spin(volatile global int *stop) { while (!*stop) {} }"
    handmade = Handmade()
    handmade.launch(handmade.kernel("spin", source), handmade.buffer(4, ints(0)))
    handmade.clFinish(queue=handmade.queue)
    return handmade


def replay(tool, *flags, **options):
    """The one row of a replay of the last report."""
    row, = tool.json("replay", "last", *flags, **{"status": None, **options})
    return row


def add_driver(tool, driver):
    settings = [f"--env={name}={value}" for name, value in driver_settings(driver).items()
                if not name.startswith("OCL_")]
    tool.run("devices", "add", driver, "--icd", icd_file(driver), *settings)
