"""What a harvest needs from each service."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar

from termtide.harvesting.client import Client
from termtide.harvesting.search import Search
from termtide.harvesting.store import Store


class Service(ABC):
    """One search at one service."""

    suffixes: ClassVar[tuple[str, ...]]
    """The kinds of file that hold the service's own records."""
    page: ClassVar[int]
    """The records that one request brings."""

    def __init__(self, search: Search, client: Client, store: Store) -> None:
        self.search, self.client, self.store = search, client, store

    @abstractmethod
    def fetch(self) -> Iterator[None]:
        """Fill the store from where its state left off, and yield after each request.

        By the first yield the state holds `promised`, and any `warnings` about the query.
        """
