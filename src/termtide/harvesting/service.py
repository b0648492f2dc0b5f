"""What a harvest needs from each service."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar

from termtide.harvesting.checkpoint import Checkpoint
from termtide.harvesting.client import Client
from termtide.harvesting.search import Search


class Service(ABC):
    """One search at one service."""

    suffixes: ClassVar[tuple[str, ...]]
    """The kinds of file that hold the service's own records."""
    page: ClassVar[int]
    """The records that one request brings."""

    def __init__(self, search: Search, client: Client, checkpoint: Checkpoint) -> None:
        self.search, self.client, self.checkpoint = search, client, checkpoint

    @abstractmethod
    def fetch(self) -> Iterator[None]:
        """Fill the checkpoint from where its state left off, and yield after each request.

        By the first yield the state holds `promised`, and any `warnings` about the query.
        """
