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
from mdmem.web.guard import admit_once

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


def serve(store: Store, listener: socket.socket, announce: Callable[[str, str], None]) -> None:
    """Announces the page's address and one that works once, then answers until interrupted."""
    token, ticket = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
    app = create_app(store, token)
    admit_once(app, ticket, token)
    # Requests take turns at the store, so a queue is no cause for a warning.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = create_server(
        app,
        sockets=[listener],
        threads=6,
        max_request_body_size=LARGEST_REQUEST,
        ident="mdmem",
    )
    site = f"http://{HOST}:{listener.getsockname()[1]}"
    announce(f"{site}/?token={token}", f"{site}/open/{ticket}")
    server.run()
