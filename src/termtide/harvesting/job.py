"""A harvest from start to finish."""

import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from termtide import progress
from termtide.errors import InputError
from termtide.harvesting.checkpoint import Checkpoint, open_checkpoint
from termtide.harvesting.client import SITES, Client, ServiceError
from termtide.harvesting.cursors import Crossref, OpenAlex
from termtide.harvesting.output import Output
from termtide.harvesting.pubmed import PubMed
from termtide.harvesting.search import Search
from termtide.harvesting.service import Service
from termtide.settings.keywords import takes

SERVICES: dict[str, type[Service]] = {"openalex": OpenAlex, "crossref": Crossref, "pubmed": PubMed}


@dataclass(frozen=True)
class Harvest:
    """What a finished harvest brought. `str` gives it as a sentence."""

    output: Path
    received: int
    """Distinct records received."""
    promised: int
    """Records that the service said it had."""
    warnings: tuple[str, ...]

    def __str__(self) -> str:
        return f"Received {self.received:,} of {self.promised:,} records promised: {self.output}"


@takes()
def harvest(
    source: str,
    query: str | None,
    output: str | os.PathLike[str],
    *,
    issn: str | Sequence[str] | None = (),
    years: str | int | tuple[int | None, int | None] | None = None,
) -> Harvest:
    """Fetch every record that matches into a new file. After any stop, call it again to resume.

    Keys come from OPENALEX_API_KEY, CROSSREF_API_KEY and NCBI_API_KEY. Raises `ServiceError` if
    the service refuses, keeps failing or has no budget left.

    Args:
        source: openalex, crossref or pubmed.
        query: A search in that service's own syntax. It may be empty if `issn` is given.
        output: The new file: .jsonl, .csv, .parquet, .json (OpenAlex, Crossref) or .xml (PubMed).
        issn: Only this journal, or these.
        years: Only these years, as in "1985:2024". Either end may be left out.

    >>> tt.harvest("crossref", "", "biometrika.csv", issn="0006-3444")  # doctest: +SKIP
    """
    asked = {"query": query or "", "issn": issn or (), "years": years or (None, None)}
    search = Search.resolve({"source": source, **asked})
    service = SERVICES[search.source]
    try:
        file = Output(output, service.suffixes)
        with closing(Client(SITES[search.source])) as client:
            file.path.parent.mkdir(parents=True, exist_ok=True)
            with open_checkpoint(file.unfinished, str(search)) as checkpoint:
                if not file.is_written(checkpoint):
                    _fetch(service(search, client, checkpoint))
                    with progress.step(f"Writing {file.path.name}"):
                        file.write(checkpoint)
                return _result(file.path, checkpoint, client)
    except OSError as error:
        raise InputError(
            f"{output} cannot be written ({error.strerror or error}). Check its folder and disk."
        ) from None


def _fetch(service: Service) -> None:
    checkpoint, name = service.checkpoint, service.client.site.name
    held = checkpoint.received
    requests = service.fetch()
    try:
        with progress.step(f"Resuming with {held:,} records" if held else f"Searching {name}"):
            next(requests, None)
        with progress.step(f"Fetching {checkpoint.state['promised']:,} records from {name}"):
            for _ in progress.track(
                requests, (checkpoint.state["promised"] - held) // service.page
            ):
                pass
    except ServiceError as error:
        if not checkpoint.received:
            raise
        kept = f"{checkpoint.received:,} of {checkpoint.state['promised']:,}"
        raise ServiceError(f"{error} The {kept} records so far are kept.") from None
    if checkpoint.received:
        return
    if promised := checkpoint.state["promised"]:
        raise ServiceError(f"{name} promised {promised:,} records and sent none. Try again later.")
    advice = checkpoint.state["warnings"] or ["Check the query, the ISSN and the years."]
    raise InputError(" ".join([f"No record matches {service.search}.", *advice]))


def _result(path: Path, checkpoint: Checkpoint, client: Client) -> Harvest:
    promised, name = checkpoint.state["promised"], client.site.name
    warnings = checkpoint.state["warnings"] + checkpoint.state["problems"]
    if (missing := promised - checkpoint.received) > 0:
        warnings.append(
            f"{name} did not send {missing:,} of the {promised:,} records that it"
            " promised. A few may have been withdrawn; if many are missing, harvest again later"
            f"{'' if client.has_key else f', with a key in {client.site.key_variable}'}."
        )
    return Harvest(path, checkpoint.received, promised, tuple(warnings))
