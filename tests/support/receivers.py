"""A webhook on loopback, which keeps what it is sent, and what it shares with a mail server."""
import json
import socket
import ssl
import threading
from collections import namedtuple
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SECRET = "hush-hush"
Post = namedtuple("Post", "path headers body json")


def serving_context(certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*certificate)
    return context


class Receiver:
    """Its port is its own from the start, and refuses connections until it is started."""

    def __init__(self):
        self.reservation = socket.socket()
        self.reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.reservation.bind(("127.0.0.1", 0))
        self.port = self.reservation.getsockname()[1]
        self.taken = []
        self.stop = lambda: None


class Webhook(Receiver):
    """`answer(post)` gives the status. `offered` also has the posts that were not taken."""

    def __init__(self):
        super().__init__()
        self.offered = []
        self.answer = lambda post: 200

    def section(self, scheme="http"):
        return f"[webhook chat]\nurl = {scheme}://127.0.0.1:{self.port}/{SECRET}\n"

    def events(self):
        return [(post.json["event"], post.json["bucket"]["id"]) for post in self.taken]

    def start(self, certificate=None):
        webhook = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                post = Post(self.path, self.headers, body, json.loads(body))
                webhook.offered.append(post)
                status = webhook.answer(post)
                if status == 200:
                    webhook.taken.append(post)
                if status:
                    self.send_response(status)
                    self.end_headers()
                    self.wfile.write(f"you asked for {self.path}".encode())

        server = ThreadingHTTPServer(("127.0.0.1", self.port), Handler)
        if certificate:
            server.socket = serving_context(certificate).wrap_socket(server.socket, True)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        self.stop = lambda: (server.shutdown(), server.server_close())
        return self
