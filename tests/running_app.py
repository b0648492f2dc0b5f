"""The app's own server on loopback, and a client of it."""

import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from unittest.mock import patch

import httpx
from platformdirs import user_cache_path


def _places(home):
    """Projects go under `home`, and the user's cache is shared."""
    places = {"HOME": str(home), "XDG_STATE_HOME": "", "XDG_CONFIG_HOME": ""}
    return places | {"XDG_CACHE_HOME": str(user_cache_path())}


@contextmanager
def on_thread(home, folder=None):
    """It shares this process's libraries and compiled code, and stops as on Ctrl-C."""
    from termtide.app.server import Server

    with patch.dict(os.environ, _places(home)):
        server = Server(folder, 0)
        thread = threading.Thread(target=server.run, args=[[server.listener]])
        thread.start()
        try:
            with App(server.guard.address) as app:
                yield app
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def as_process(home, *arguments):
    """As users start it. It is killed without warning."""
    command = [sys.executable, "-m", "termtide", "app", *map(str, arguments), "--no-browser"]
    environment = os.environ | _places(home)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            with App(process.stdout.readline().strip()) as app:
                app.pid = process.pid
                yield app
        finally:
            process.kill()


class App:
    def __init__(self, address):
        self.address = address
        self.client = httpx.Client(base_url=address, timeout=300, trust_env=False, verify=False)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.close()

    def get(self, path, /, **values):
        return _answer(self.client.get(path, params=values))

    def post(self, path, /, **values):
        return _answer(self.client.post(path, json=values))

    def upload(self, id, name, content, **values):
        sent = self.client.put(f"{id}/upload", params={"name": name, **values}, content=content)
        return _answer(sent)

    def edit(self, id, kind, action, names, targets=()):
        edit = {"kind": kind, "action": action, "names": names, "targets": targets}
        self.post(f"{id}/edit", edit=edit)

    def settled(self, id):
        """The status, once the results are there to be shown."""
        while (status := self.get(f"{id}/status", wait=True))["step"]:
            pass
        return status

    def saved(self, id):
        """The status, once the results are in the folder too."""
        self.settled(id)
        self.post(f"{id}/save")
        while (status := self.get(f"{id}/status"))["is_saving"]:
            time.sleep(0.05)
        return status


class Refused(Exception):
    pass


def _answer(response):
    if response.is_error:
        raise Refused(response.json()["error"])
    return response.json() if "json" in response.headers["content-type"] else response.content
