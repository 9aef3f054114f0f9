"""A mail server on loopback, which keeps what it is sent."""
import email
import email.policy

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from support.receivers import SECRET, Receiver, serving_context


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
