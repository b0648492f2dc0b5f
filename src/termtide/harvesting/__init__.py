"""Fetch records from OpenAlex, Crossref or PubMed into a file that `read_corpus` reads."""

from termtide.harvesting.client import ServiceError
from termtide.harvesting.job import Harvest, harvest

__all__ = ["Harvest", "ServiceError", "harvest"]
