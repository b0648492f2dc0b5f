"""Keeps everyone but the user's own browser out."""

import secrets

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HOST = "127.0.0.1"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Passes on only requests that name this server, come from its own pages and hold the secret.

    The secret is the first part of the path, since a cookie would also go to every other port.
    """

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app, self._hosts = app, {f"{HOST}:{port}", f"localhost:{port}"}
        self._root, self._ticket = (f"/{secrets.token_urlsafe(24)}" for _ in range(2))
        self.address = f"http://{HOST}:{port}{self._root}/"
        self.first_address = f"http://{HOST}:{port}{self._ticket}"
        """Leads to `address` once. Other users of a machine can read a browser's command line."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                added = Headers(_HEADERS).raw
                message = {**message, "headers": [*message["headers"], *added]}
            await send(message)

        answer = self._answer(Headers(scope=scope), scope["path"]) or self._app
        await answer({**scope, "root_path": self._root}, receive, send_safely)

    def _answer(self, headers: Headers, path: str) -> Response | None:
        """What a request gets in place of the app, if anything."""
        host, given = headers.get("host"), "/".join(path.split("/")[:2]).encode()
        if host not in self._hosts or headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("termtide answers only its own pages on this computer.", 403)
        if secrets.compare_digest(given, self._ticket.encode()):
            self._ticket = f"/{secrets.token_urlsafe(24)}"
            return RedirectResponse(self.address)
        if not secrets.compare_digest(given, self._root.encode()):
            return PlainTextResponse("Open the whole address that termtide app printed.", 403)
        return None
