"""The Flask application: the page's files, its JSON calls, and errors in one shape."""

import mimetypes

from flask import Flask, Response, current_app, request
from flask.json.provider import DefaultJSONProvider
from werkzeug.exceptions import HTTPException

from mdmem.files import errors
from mdmem.store import Store
from mdmem.web import guard, reading, writing
from mdmem.web.undo import Journal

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
    # A store answers one call at a time, and a large review queue takes seconds to build.
    # So a second store builds it, and searches go on meanwhile. It reads nothing until then.
    reviewer = Store(store.locations.team)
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
