"""A slow link on loopback. It delays bytes, and so covers the WebSocket too."""

import queue
import socket
import socketserver
import threading
import time
from contextlib import suppress

ROUND_TRIP_SECONDS = 0.08


class SlowLink(socketserver.ThreadingTCPServer):
    """Passes each connection on to the port `target`, or drops it while that is None."""

    daemon_threads, request_queue_size, target = True, 64, None

    def __init__(self):
        super().__init__(("127.0.0.1", 0), None)
        self.host = f"localhost:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def finish_request(self, near, _):
        if self.target:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.target)) as far:
                threading.Thread(target=_carry, args=(near, far), daemon=True).start()
                _carry(far, near)

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def _carry(source, sink):
    on_the_way = queue.SimpleQueue()

    def take():
        with suppress(OSError):
            while data := source.recv(1 << 18):
                on_the_way.put((time.monotonic() + ROUND_TRIP_SECONDS / 2, data))
        on_the_way.put(None)

    threading.Thread(target=take, daemon=True).start()
    with suppress(OSError):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for due, data in iter(on_the_way.get, None):
            time.sleep(max(due - time.monotonic(), 0))
            sink.sendall(data)
        sink.shutdown(socket.SHUT_RDWR)
