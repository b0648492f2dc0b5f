"""What a harvest needs from each service."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar

from termtide.harvesting.client import Client, Site
from termtide.harvesting.search import Search
from termtide.harvesting.store import Store


class Service(ABC):
    """One search at one service."""

    site: ClassVar[Site]
    suffixes: ClassVar[tuple[str, ...]]
    """The kinds of file that hold the service's own records."""

    def __init__(self, search: Search, client: Client, store: Store) -> None:
        self.search = search
        self.client = client
        self.store = store

    @abstractmethod
    def fetch(self) -> Iterator[None]:
        """Fill the store from where its state left off, and yield after each request.

        By the first yield the state holds `promised`, and any `warnings` about the query.
        """
