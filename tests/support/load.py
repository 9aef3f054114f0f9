"""Many clients in one thread, cheap enough to share two cores with the server under test."""
import select
import socket


def post(route, token, body):
    """A whole request, ready to be sent."""
    return (f"POST /api/v1/{route} HTTP/1.1\r\nHost: load\r\nAuthorization: Bearer {token}\r\n"
            f"Content-Length: {len(body)}\r\n\r\n").encode() + body


def replies(port, requests, clients):
    """Yields each reply. A client sends its next request once it has one, until the server goes."""
    requests = iter(requests)
    sockets, received = {}, {}

    def send_next(number):
        received[number] = b""
        request = next(requests, None)
        if request:
            sockets[number].sendall(request)
        else:
            sockets.pop(number).close()

    with select.epoll() as poller:
        for _ in range(clients):
            client = socket.create_connection(("127.0.0.1", port))
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            sockets[client.fileno()] = client
            poller.register(client, select.EPOLLIN)
        for number in list(sockets):
            send_next(number)

        while sockets:
            for number, _ in poller.poll():
                try:
                    data = sockets[number].recv(65536)
                    if not data:
                        raise ConnectionError
                    received[number] += data
                    if received[number].endswith(b"}\n"):
                        yield received[number]
                        send_next(number)
                except ConnectionError:
                    sockets.pop(number).close()
