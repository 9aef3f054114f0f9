"""nginx with TLS in front of a server, set up as packaging/nginx.conf has it."""
import socket
import subprocess

from support.paths import ROOT
from support.service import PATIENCE, make_certificate, reserve_port, wait_for

SETTINGS = """
daemon off; master_process off; pid nginx.pid;
events {}
http {
    access_log access.log;
    client_body_temp_path temp; proxy_temp_path temp;
    fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
    server {
        listen 127.0.0.1:%d ssl http2;
        ssl_certificate %s; ssl_certificate_key %s;
        location / { return 404; }
        %s
    }
}
"""


class Proxy:
    def __init__(self, folder, prefix):
        self.folder, self.prefix = folder, prefix
        folder.mkdir()
        self.certificate, self.key = make_certificate(folder)
        self.reservation, self.port = reserve_port()
        self.url = f"https://127.0.0.1:{self.port}{prefix}"

    def start(self, server):
        location = (ROOT / "packaging/nginx.conf").read_text()
        location = location.replace("/crashes", self.prefix).replace("8470", str(server.port))
        (self.folder / "nginx.conf").write_text(
            SETTINGS % (self.port, self.certificate, self.key, location))
        self.process = subprocess.Popen(
            ["/usr/sbin/nginx", "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"])
        wait_for(self.is_listening)

    def is_listening(self):
        assert self.process.poll() is None, "nginx has ended"
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self):
        self.process.terminate()
        self.process.wait(PATIENCE)

    def paths(self):
        """Of all requests so far."""
        return [line.split()[6] for line in (self.folder / "access.log").read_text().splitlines()]
