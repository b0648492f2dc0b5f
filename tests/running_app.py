"""The app as users start it: a process of its own, on loopback."""

import os
import subprocess
import sys
import time

import httpx


class App:
    def __init__(self, home, *arguments):
        places = {"HOME": str(home), "XDG_STATE_HOME": "", "XDG_CONFIG_HOME": ""}
        cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
        self.process = subprocess.Popen(
            [sys.executable, "-m", "termtide", "app", *map(str, arguments), "--no-browser"],
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | places | {"XDG_CACHE_HOME": cache},
        )
        self.address = self.process.stdout.readline().strip()
        self.client = httpx.Client(base_url=self.address, timeout=120, trust_env=False)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        """Kills it without warning."""
        self.client.close()
        self.process.kill()
        self.process.communicate()

    def get(self, path, /, **values):
        return _answer(self.client.get(path, params=values))

    def post(self, path, /, **values):
        return _answer(self.client.post(path, json=values))

    def upload(self, id, name, content):
        return _answer(self.client.put(f"{id}/upload", params={"name": name}, content=content))

    def until(self, id, is_reached):
        while not is_reached(status := self.get(f"{id}/status")):
            time.sleep(0.01)
        return status

    def settled(self, id):
        return self.until(id, lambda status: status["step"] is None)


class Refused(Exception):
    pass


def _answer(response):
    if response.is_error:
        raise Refused(response.json()["error"])
    return response.json() if "json" in response.headers["content-type"] else response.content
