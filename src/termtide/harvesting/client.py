"""The one HTTP layer: pacing, timeouts, retries, and messages that hold no key."""

import math
import os
import re
from collections.abc import Callable, Mapping
from email.utils import mktime_tz, parsedate_tz
from importlib.metadata import version
from time import monotonic, sleep, time
from typing import Any, NamedTuple, TypeVar

import httpx
import tenacity

from termtide import progress
from termtide.errors import SettingError, TermtideError
from termtide.files import read_data

T = TypeVar("T")

ATTEMPTS = 6
TIMEOUT = httpx.Timeout(90, connect=15)
LONGEST_WAIT = 120
"""Seconds. A service that asks for more ends the run, which can be resumed."""
ANSWER_BYTES = 256 * 2**20
ANSWER_SECONDS = 600
_ADDRESS = re.compile(r"https?://([^\s/@]+@)?([\w.-]+|\[[\w:]+\])(:\d+)?(/[^\s?]*)?")


class ServiceError(TermtideError):
    """A service refused, failed or asked for a long pause. What was received is kept."""


class Refused(ServiceError):
    """The service found fault with the request itself, so repeating it cannot help."""


class _Setback(Exception):
    """A failure that may pass."""


class Site(NamedTuple):
    """How to reach a service: an entry of sites.toml."""

    name: str
    address: str
    key_variable: str
    pause: float
    """Seconds between requests, until the service's headers say otherwise."""
    pause_with_key: float
    key_header: str | None = None
    """Where the key goes as a bearer token. None puts it in the body of a POST, as `api_key`.
    It never goes in an address, which httpx and proxies log."""
    email_parameter: str | None = None
    warnings: Mapping[str, str] = {}


SITES = {name: Site(**entry) for name, entry in read_data("harvesting/sites").items()}


class Client:
    """Requests to one service, one at a time."""

    def __init__(self, site: Site) -> None:
        self.site, self._variable = site, f"TERMTIDE_{site.name.upper()}_URL"
        self._key = os.environ.get(site.key_variable, "").strip()
        if not re.fullmatch("[!-~]*", self._key):
            raise SettingError(f"{site.key_variable} holds a character that no key has. Reset it.")
        self.has_key = bool(self._key)
        self._pause = site.pause_with_key if self._key else site.pause
        self._slowdown, self._answered, self._asked_wait = 1.0, -math.inf, 0.0
        self._identity = {}
        if site.email_parameter and (email := os.environ.get("TERMTIDE_EMAIL", "").strip()):
            self._identity[site.email_parameter] = email
        headers = {"User-Agent": f"termtide/{version('termtide')}"}
        if self._key and site.key_header:
            headers[site.key_header] = f"Bearer {self._key}"
        elif self._key:
            self._identity["api_key"] = self._key
        address = os.environ.get(self._variable, "").strip() or site.address
        if not _ADDRESS.fullmatch(address):
            raise SettingError(f"{self._variable} must be an address like {site.address}.")
        # A redirect could carry the key to another host, so none is followed.
        self._http = httpx.Client(
            base_url=address, headers=headers, timeout=TIMEOUT, follow_redirects=False
        )

    def close(self) -> None:
        self._http.close()

    def ask(self, path: str, parameters: Mapping[str, str | int], parse: Callable[[bytes], T]) -> T:
        """The parsed answer to a request.

        `parse` raises ValueError, LookupError or TypeError on an answer that is an error in spite
        of its status, and the request is then repeated.
        """
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_Setback),
            stop=tenacity.stop_after_attempt(ATTEMPTS),
            wait=lambda state: max(tenacity.wait_exponential()(state), self._asked_wait),
            sleep=self._wait_to_retry,
            reraise=True,
        )
        try:
            return retrying(self._attempt, path, {**parameters, **self._identity}, parse)
        except _Setback as setback:
            raise ServiceError(
                f"{self.site.name} at {self._http.base_url.host} failed {ATTEMPTS} times"
                f" ({setback}). Run the same command again later."
            ) from None

    def _wait_to_retry(self, seconds: float) -> None:
        with progress.step(f"Asking {self.site.name} again in {seconds:.0f} s"):
            sleep(seconds)

    def _attempt(
        self, path: str, parameters: dict[str, str | int], parse: Callable[[bytes], T]
    ) -> T:
        sleep(max(0, self._answered + self._pause * self._slowdown - monotonic()))
        try:
            response, body = self._send(path, parameters)
        except httpx.InvalidURL:
            raise Refused(f"The query is too long for {self.site.name}. Shorten it.") from None
        except httpx.RequestError as error:
            raise _Setback(self._quote(f"{type(error).__name__}: {error}")) from None
        finally:
            self._answered, self._asked_wait = monotonic(), 0
        limit = _number(response, "X-Rate-Limit-Limit")
        interval = _number(response, "X-Rate-Limit-Interval")
        if limit and interval:
            self._pause = min(interval / limit, LONGEST_WAIT)
        if response.status_code != 200:
            raise self._failure(response, body.decode(errors="replace"))
        self._slowdown = max(1, self._slowdown * 0.95)
        try:
            return parse(body)
        except (ValueError, LookupError, TypeError):
            said = self._quote(body.decode(errors="replace"))
            raise _Setback(f"an answer that cannot be used: {said}") from None

    def _send(self, path: str, parameters: dict[str, str | int]) -> tuple[httpx.Response, bytes]:
        method, place = ("GET", "params") if self.site.key_header else ("POST", "data")
        sent: dict[str, Any] = {place: parameters}
        deadline, body = monotonic() + ANSWER_SECONDS, bytearray()
        with self._http.stream(method, path, **sent) as response:
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > ANSWER_BYTES or monotonic() > deadline:
                    raise ServiceError(
                        f"An answer of {self.site.name} went past {ANSWER_BYTES >> 20} MB or"
                        f" {ANSWER_SECONDS} seconds. Run the same command again later."
                    )
        return response, bytes(body)

    def _failure(self, response: httpx.Response, text: str) -> Exception:
        site, status = self.site, response.status_code
        said = f"status {status}: {self._quote(text) or response.reason_phrase}"
        # OpenAlex documents 403 as well as 429 for going too fast.
        limited = status == 429 or (status == 403 and "rate limit" in text.lower())
        if limited or status >= 500 or status == 408:
            wait = _retry_after(response)
            if limited and (reset := _budget_reset(response)) > LONGEST_WAIT:
                advice = "" if self._key else f", or now with a key in {site.key_variable}"
                return ServiceError(
                    f"The budget at {site.name} is spent."
                    f" Run the same command again in {_duration(reset)}{advice}."
                )
            if wait > LONGEST_WAIT:
                return ServiceError(
                    f"{site.name} asks for a pause ({said})."
                    f" Run the same command again in {_duration(wait)}."
                )
            if limited:
                self._slowdown = min(2 * self._slowdown, 16)
                wait = max(wait, _budget_reset(response))
            self._asked_wait = wait
            return _Setback(said)
        if 300 <= status < 400:
            return ServiceError(
                f"{site.name} redirects to {self._quote(response.headers.get('Location', '?'))},"
                f" which is not followed. If the service has moved, set {self._variable}."
            )
        if status in (401, 403) or "api key invalid" in text.lower():
            return ServiceError(f"{site.name} denies access ({said}). Check {site.key_variable}.")
        return Refused(f"{site.name} refused the search ({said}). Check the query.")

    def _quote(self, text: str) -> str:
        """A short, printable line of what a service said. Services repeat keys in their errors."""
        if self._key:
            text = text.replace(self._key, "[key]")
        words = re.sub("<[^<>]*>", " ", text[:20_000]).split()
        return "".join(filter(str.isprintable, " ".join(words)))[:300]


def _number(response: httpx.Response, header: str) -> float | None:
    match = re.fullmatch(r"([0-9]{1,12}(?:\.[0-9]+)?)s?", response.headers.get(header, ""))
    return float(match[1]) if match else None


def _retry_after(response: httpx.Response) -> float:
    date = parsedate_tz(response.headers.get("Retry-After", ""))
    return mktime_tz(date) - time() if date else _number(response, "Retry-After") or 0


def _budget_reset(response: httpx.Response) -> float:
    """Seconds until a spent budget is renewed, or 0 if it can pay for the request."""
    remaining = _number(response, "X-RateLimit-Remaining")
    price = _number(response, "X-RateLimit-Credits-Required") or 1
    spent = remaining is not None and remaining < price
    return _number(response, "X-RateLimit-Reset") or 0 if spent else 0


def _duration(seconds: float) -> str:
    hours, minutes = divmod(math.ceil(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"
