"""Files on the web, fetched once and kept in memory."""

import io
from dataclasses import dataclass, field

from termtide.errors import InputError
from termtide.readers.files import reason

DOWNLOAD_BYTES = 2**30


@dataclass(frozen=True, eq=False)
class Download:
    """Stands in for a file system that holds one file."""

    content: bytes = field(repr=False)

    def open(self, path: str, mode: str) -> io.BytesIO:
        return io.BytesIO(self.content)


def download(url: str, name: str) -> Download:
    """`name` is the address as messages may show it."""
    import httpx

    content = io.BytesIO()
    try:
        with httpx.stream("GET", url, follow_redirects=True, timeout=60) as response:
            if not response.is_success:
                status = f"{response.status_code} {response.reason_phrase}"
                raise InputError(f"{name} cannot be fetched ({status}). Check the address.")
            for chunk in response.iter_bytes():
                content.write(chunk)
                if content.tell() > DOWNLOAD_BYTES:
                    raise InputError(
                        f"{name} is larger than the limit of {DOWNLOAD_BYTES >> 20} MB. "
                        "Download it, and name the file."
                    )
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise InputError(
            f"{name} cannot be fetched ({reason(error)}). Check the address."
        ) from None
    return Download(content.getvalue())
