"""Serving the page on this machine only."""

import errno
import logging
import secrets
import socket
from collections.abc import Callable

from waitress.server import create_server

from mdmem.files.errors import InvalidInputError
from mdmem.store import Store
from mdmem.web.app import LARGEST_REQUEST, create_app

HOST = "127.0.0.1"
USUAL_PORT = 6336
_PORTS_TRIED = 20


def listen(port: int | None) -> socket.socket:
    """On the given port and no other. With none, on the usual one or the next that is free."""
    candidates = [*range(USUAL_PORT, USUAL_PORT + _PORTS_TRIED), 0] if port is None else [port]
    for candidate in candidates:
        try:
            return socket.create_server((HOST, candidate))
        except OSError as error:
            cause = "it is in use" if error.errno == errno.EADDRINUSE else "the system refused"
    raise InvalidInputError(
        f"Cannot listen on port {candidate}: {cause}. "
        "Give another --port, or leave it out to take a free one."
    )


def serve(store: Store, listener: socket.socket, announce: Callable[[str], None]) -> None:
    """Calls `announce` with the page's address, then answers until it is interrupted."""
    token = secrets.token_urlsafe(24)
    # Requests take turns at the store, so a queue is no cause for a warning.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = create_server(
        create_app(store, token),
        sockets=[listener],
        threads=6,
        max_request_body_size=LARGEST_REQUEST,
        ident="mdmem",
    )
    announce(f"http://{HOST}:{listener.getsockname()[1]}/?token={token}")
    server.run()
