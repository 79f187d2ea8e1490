"""The Flask application, with errors in one shape, and serving it on this machine only."""

import errno
import logging
import mimetypes
import secrets
import socket
from collections.abc import Callable

from flask import Flask, Response, current_app, request
from flask.json.provider import DefaultJSONProvider
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from mdmem.files import errors
from mdmem.store import Store
from mdmem.web import guard, reading, writing
from mdmem.web.review import Reviewer
from mdmem.web.undo import Journal

HOST = "127.0.0.1"
USUAL_PORT = 6336
_PORTS_TRIED = 20
LARGEST_REQUEST = 4 * 1024 * 1024  # room for the largest memory, escaped as JSON

# The page handles each of these kinds in its own way.
_KINDS = (
    (errors.FileChangedError, "changed", 409),
    (errors.UnknownIdError, "missing", 404),
    (errors.CredentialError, "credential", 422),
    (errors.InvalidInputError, "invalid", 400),
)

Failure = tuple[dict[str, str], int]


class _OrderedJson(DefaultJSONProvider):
    sort_keys = False


def create_app(store: Store, token: str) -> Flask:
    # Windows' registry may call .js plain text, which browsers refuse to run.
    mimetypes.add_type("text/javascript", ".js")
    app = Flask(__name__)
    app.json = _OrderedJson(app)
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_REQUEST
    reviewer = Reviewer(store.locations.team)
    app.extensions |= {"store": store, "reviewer": reviewer, "journal": Journal()}
    guard.protect(app, token, store.locations.team)
    app.register_blueprint(reading.calls, url_prefix="/api")
    app.register_blueprint(writing.calls, url_prefix="/api")
    app.register_error_handler(errors.MdmemError, _refused)
    app.register_error_handler(HTTPException, _failed)

    @app.get("/")
    @app.get("/<any(memories, review, preview, recent, overview, trash):view>")
    def page(view: str = "") -> Response:
        # A refusal has the same body. Its script gets in if the browser has kept the token.
        response = app.send_static_file("index.html")
        if not guard.is_printed_address(token):
            response.status_code = 401
        return response

    return app


def _refused(error: errors.MdmemError) -> Failure:
    known = ((kind, status) for cause, kind, status in _KINDS if isinstance(error, cause))
    kind, status = next(known, ("failed", 500))
    return {"kind": kind, "message": str(error)}, status


def _failed(error: HTTPException) -> Failure | tuple[Response, int]:
    is_mistyped = error.code in (401, 404) and not request.path.startswith("/api/")
    if is_mistyped and "text/html" in request.accept_mimetypes.values():
        # The page's script goes on to the list, or says how to get in.
        return current_app.send_static_file("index.html"), error.code or 404
    kind = {401: "locked", 412: "elsewhere"}.get(error.code or 500, "failed")
    return {"kind": kind, "message": error.description or error.name}, error.code or 500


def listen(port: int | None) -> socket.socket:
    """On the given port and no other. With none, on the usual one or the next that is free."""
    candidates = [*range(USUAL_PORT, USUAL_PORT + _PORTS_TRIED), 0] if port is None else [port]
    for candidate in candidates:
        try:
            return socket.create_server((HOST, candidate))
        except OSError as error:
            cause = "it is in use" if error.errno == errno.EADDRINUSE else "the system refused"
    raise errors.InvalidInputError(
        f"Cannot listen on port {candidate}: {cause}. "
        "Give another --port, or leave it out to take a free one."
    )


def serve(store: Store, listener: socket.socket, announce: Callable[[str, str], None]) -> None:
    """Announces the page's address and one that works once, then answers until interrupted."""
    token, ticket = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
    app = create_app(store, token)
    guard.admit_once(app, ticket, token)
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
