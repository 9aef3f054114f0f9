"""A crashtool server on a free loopback port, and report files made up for it."""
import ctypes
import hashlib
import http.client
import io
import json
import secrets
import signal
import socket
import subprocess
import tarfile
import time
from collections import namedtuple

from support.paths import CRASHTOOL

PATIENCE = 240
Reply = namedtuple("Reply", "status headers body json")


def wait_for(condition, seconds=PATIENCE):
    """The first true value that condition() gives."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return value


def reserve_port():
    """A socket that keeps a port from other tests even while its server is down, and the port."""
    reservation = socket.socket()
    reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    reservation.bind(("127.0.0.1", 0))
    return reservation, reservation.getsockname()[1]


class Server:
    """`crashtool serve` on a tool's home. It runs no jobs unless `--jobs` is among the options."""

    def __init__(self, tool, *options, tls=None):
        self.tool = tool
        self.options = ["--jobs", "0", *map(str, options)]
        self.tls = tls
        self.reservation, self.port = reserve_port()

        self.process = None
        self.log = tool.folder / "server.log"
        self.admin = tool.run("token", "add", "admin").stdout.strip()
        self.submit = tool.run("token", "add", "submit").stdout.strip()

    def start(self, *options, launcher=(), **how):
        """It may be started again after a stop, with further options."""
        command = [*launcher, CRASHTOOL, "serve", "--listen", f"127.0.0.1:{self.port}"]
        with open(self.log, "a") as log:
            self.process = subprocess.Popen(
                [*command, *self.options, *map(str, options)], env=self.tool.env, text=True,
                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log, **how)

        self.greeting = ""
        for line in self.process.stdout:
            self.greeting += line
            if "token add submit" in line:
                break
        assert self.greeting, self.log.read_text()
        self.url = self.greeting.split()[2]
        return self

    def stop(self, how=signal.SIGTERM):
        """Its exit status."""
        if not self.process:
            return None
        self.process.send_signal(how)
        self.process.stdout.close()
        return self.process.wait(PATIENCE)

    def connect(self):
        if self.tls:
            return http.client.HTTPSConnection("127.0.0.1", self.port, context=self.tls)
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)

    def request(self, method, path, body=None, token="admin", headers=None, status=None):
        """`token` is "admin", "submit", a secret or None. `status`, where given, is asserted."""
        headers = dict(headers or {})
        if token:
            headers["Authorization"] = f"Bearer {getattr(self, token, token)}"
        if isinstance(body, dict):
            body = json.dumps(body)

        connection = self.connect()
        connection.request(method, path if path[0] == "/" else f"/api/v1/{path}", body, headers)
        response = connection.getresponse()
        data = response.read()
        connection.close()

        assert status is None or response.status == status, (response.status, data)
        is_json = data and response.headers["Content-Type"] == "application/json"
        return Reply(response.status, response.headers, data, json.loads(data) if is_json else None)

    def get(self, path):
        return self.request("GET", path, status=200).json

    def send(self, report, status=201):
        """Submits a report file, and gives the receipt."""
        return self.request("POST", "reports", report, token="submit", status=status).json

    def client_settings(self, consent="data"):
        return {"CRASHTOOL_SERVER": self.url, "CRASHTOOL_TOKEN": self.submit,
                "CRASHTOOL_CONSENT": consent}

    def finished_jobs(self, count=1):
        """Waits until at least that many jobs exist and all have ended. Oldest first."""
        def finished():
            jobs = self.get("jobs")["jobs"]
            return len(jobs) >= count and all(job["ended"] for job in jobs) and jobs[::-1]
        return wait_for(finished)


ZSTD = ctypes.CDLL("libzstd.so.1")
ZSTD.ZSTD_compress.restype = ZSTD.ZSTD_compressBound.restype = ctypes.c_size_t
ZSTD.ZSTD_compressBound.argtypes = [ctypes.c_size_t]
ZSTD.ZSTD_compress.argtypes = [ctypes.c_char_p, ctypes.c_size_t] * 2 + [ctypes.c_int]


def compress(data):
    capacity = ZSTD.ZSTD_compressBound(len(data))
    packed = ctypes.create_string_buffer(capacity)
    size = ZSTD.ZSTD_compress(packed, capacity, data, len(data), 1)
    return ctypes.string_at(packed, size)


def pack(members):
    """A report file of these members, a dictionary from names to bytes."""
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w", format=tarfile.USTAR_FORMAT) as tar:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return compress(archive.getvalue())


def unpack(report):
    archive = subprocess.run(["zstd", "-dc"], input=report, capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        return {member.name: tar.extractfile(member).read() for member in tar}


def add_data(members, data):
    """Makes the bytes a part of the trace: as a header, which needs no call."""
    digest = hashlib.sha256(data).hexdigest()
    line = {"header": {"operand": "data", "path": "data", "blob": digest}}
    members["trace.jsonl"] += json.dumps(line).encode() + b"\n"
    members[f"blobs/{digest}"] = data


def made_up_members(kernel="blur", version="1.0", driver="3.1", data=None, on=None, **fields):
    """A crash in that kernel, under that version of an application and of PoCL, `on` a device."""
    report = {
        "format": 1, "id": secrets.token_hex(6), "time": int(time.time()), "content": "data",
        "application": {"name": "viewer", "version": version},
        "device": {"platform": "Portable Computing Language", "driver_version": driver, "name": on},
        "fault": {"signal": 11, "place": "kernel", "kernel": kernel},
        **fields,
    }
    members = {"report.json": json.dumps(report).encode(),
               "trace.jsonl": b'{"format":1,"api":"opencl"}\n'}
    if data:
        add_data(members, data)
    return members


def made_up_report(*arguments, **fields):
    return pack(made_up_members(*arguments, **fields))


def made_up_sighting(kernel="blur", version="1.0", driver="3.1", **fields):
    """What a client sends first for made_up_report() with the same arguments."""
    return {
        "report": secrets.token_hex(6), "time": int(time.time()), "content": "data",
        "signature": f"1|SIGSEGV|kernel|{kernel}|kernel|{kernel}||unknown",
        "application": "viewer", "application_version": version,
        "driver": "PoCL", "driver_version": driver, **fields,
    }


def make_certificate(folder, name="127.0.0.1"):
    """The paths of a self-signed certificate for that address, and of its key."""
    certificate, key = folder / f"{name}.pem", folder / f"{name}.key"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:prime256v1", "-nodes", "-days", "2", "-subj", f"/CN={name}",
                    "-addext", f"subjectAltName=IP:{name}", "-out", certificate, "-keyout", key],
                   check=True, capture_output=True)
    return certificate, key
