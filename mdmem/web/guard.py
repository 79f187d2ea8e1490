"""Who gets in, and what a browser may do with the answers.

The token travels in a header. A cookie would also be sent to every other port of this machine.
The page's own files hold nothing from the store and are sent without it, so a reload works.
"""

import os
import re
from hashlib import sha256
from hmac import compare_digest
from pathlib import Path

from flask import Flask, Response, abort, request

_STORE_HEADER = "Mdmem-Store"
_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types markdown",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def protect(app: Flask, token: str, folder: Path) -> None:
    # Tabs share the token of the latest run on a port, so each tab names the store that it is for.
    store_id = sha256(os.fsencode(folder)).hexdigest()[:16]

    def is_signed() -> bool:
        return _same(request.headers.get("Authorization", ""), f"Bearer {token}")

    @app.before_request
    def admit() -> None:
        host = request.headers.get("Host", "")
        # Another site can point its own name at 127.0.0.1, but cannot hide that name.
        if not _LOCAL_HOST.fullmatch(host):
            abort(403, "This page answers only at 127.0.0.1 and localhost.")
        if request.origin not in (None, f"http://{host}"):
            abort(403, "Requests from other sites are refused.")
        if request.endpoint in ("page", "static", "open_once"):
            return
        if not is_signed():
            abort(401, "Open the address that `mdmem web` printed. It changes with each run.")
        if request.headers.get(_STORE_HEADER, store_id) != store_id:
            abort(
                412,
                "This port now serves another project, so nothing was done. Run `mdmem web` in "
                "this tab's project, on this port, and open the address that it prints.",
            )

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(_HEADERS)
        if is_signed():
            response.headers[_STORE_HEADER] = store_id
        if response.status_code == 401:
            response.headers["WWW-Authenticate"] = "Bearer"
        return response


def admit_once(app: Flask, ticket: str, token: str) -> None:
    """For the browser's command line, which other users can list for as long as it runs."""
    unused = {ticket: token}

    @app.get("/open/<given>")
    def open_once(given: str) -> Response:
        found = unused.pop(given, None)
        return Response(status=303, headers={"Location": f"/?token={found}" if found else "/"})


def is_printed_address(token: str) -> bool:
    return _same(request.args.get("token", ""), token)


def _same(given: str, secret: str) -> bool:
    return compare_digest(given.encode(), secret.encode())
