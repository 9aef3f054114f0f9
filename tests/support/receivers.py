"""A webhook and a mail server on loopback, which keep what they are sent."""
import email
import email.policy
import json
import socket
import ssl
import threading
from collections import namedtuple
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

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


class MailServer(Receiver):
    """`answer(message)` gives the reply to DATA. With a certificate it wants a password."""

    def __init__(self):
        super().__init__()
        self.answer = lambda message: "250 OK"

    def section(self, scheme="smtp"):
        return (f"[mail team]\nurl = {scheme}://127.0.0.1:{self.port}\n"
                "from = Crashes <crashes@example.org>\nto = a@example.org, Bé <b@example.org>\n")

    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.strict)
        message.envelope = envelope
        reply = self.answer(message)
        if reply.startswith("250"):
            self.taken.append(message)
        return reply

    def start(self, certificate=None, scheme="smtp"):
        def check(server, session, envelope, mechanism, login):
            return AuthResult(success=login == (b"me", SECRET.encode()), handled=False)

        options = {}
        if certificate:
            options = {"authenticator": check, "auth_required": True,
                       "auth_require_tls": scheme == "smtp",
                       "tls_context" if scheme == "smtp" else "ssl_context":
                           serving_context(certificate)}
        controller = Controller(self, "127.0.0.1", self.port, server_hostname="test", **options)
        controller.start()
        self.stop = controller.stop
        return self
