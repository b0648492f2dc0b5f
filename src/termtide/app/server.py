"""Starts the app on this computer's loopback address."""

import asyncio
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable
from pathlib import Path

import uvicorn

from termtide.app.guard import HOST, Guard
from termtide.app.projects import Projects
from termtide.app.routes import make_app
from termtide.errors import InputError


class Server(uvicorn.Server):
    """It listens from the start, and answers once it is run."""

    def __init__(self, folder: Path | None, port: int) -> None:
        if folder is not None and folder.expanduser().exists() and not folder.expanduser().is_dir():
            raise InputError(
                f"{folder} is no folder. Start the app, and drop the file on its page."
            )
        try:
            self.listener = socket.create_server((HOST, port))
        except (OSError, OverflowError):
            raise InputError(f"Port {port} is not free. Leave `port` out for a free one.") from None
        # Otherwise the body of each answer waits 40 ms for its head to be acknowledged.
        self.listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._projects = Projects(folder)
        self.guard = Guard(make_app(self._projects), self.listener.getsockname()[1])
        # Nothing is logged, since every address holds the secret.
        config = uvicorn.Config(self.guard, lifespan="off", ws="none", log_level="critical")
        config.timeout_graceful_shutdown = 1
        super().__init__(config)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """The first Ctrl-C lets the latest results reach their folder. A second does not wait."""
        await super().shutdown(sockets)
        with self._projects.closing() as projects:
            while any(project.is_saving for project in projects) and not self.force_exit:
                await asyncio.sleep(0.05)


def serve(
    folder: Path | None, port: int, *, browser: bool, announce: Callable[..., object]
) -> None:
    """Serve until stopped. The first line that is announced is the app's address."""
    server = Server(folder, port)
    # A profile gives up the interpreter hundreds of times, and must not queue behind an analysis.
    sys.setswitchinterval(0.0005)
    announce(server.guard.address, "Open that address in your browser. Press Ctrl-C here to stop.")
    if browser:
        first = [server.guard.first_address]
        threading.Thread(target=webbrowser.open, args=first, daemon=True).start()
    server.run([server.listener])
