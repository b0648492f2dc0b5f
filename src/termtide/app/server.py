"""Starts the app on this computer's loopback address."""

import socket
import threading
import webbrowser
from collections.abc import Callable
from pathlib import Path

import uvicorn

from termtide.app.guard import HOST, Guard
from termtide.app.projects import Projects
from termtide.app.routes import make_app
from termtide.errors import InputError


def serve(
    folder: Path | None, port: int, *, browser: bool, announce: Callable[..., object]
) -> None:
    """Serve until stopped. The first line that is announced is the app's address."""
    if folder is not None and folder.expanduser().exists() and not folder.expanduser().is_dir():
        raise InputError(f"{folder} is not a folder. Start the app, and drop the file on its page.")
    try:
        listener = socket.create_server((HOST, port))
    except (OSError, OverflowError):
        raise InputError(f"Port {port} cannot be used. Leave `port` out for a free one.") from None
    with listener:
        projects = Projects(folder)
        guard = Guard(make_app(projects), listener.getsockname()[1])
        announce(guard.address, "Open that address in your browser. Press Ctrl-C here to stop.")
        if browser:
            threading.Thread(
                target=webbrowser.open, args=[guard.first_address], daemon=True
            ).start()
        # Nothing is logged, since every address holds the secret.
        config = uvicorn.Config(guard, lifespan="off", ws="none", log_level="critical")
        config.timeout_graceful_shutdown = 1
        try:
            uvicorn.Server(config).run([listener])
        finally:
            projects.close()
