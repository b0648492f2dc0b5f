"""Actors: the venues, authors, institutions and countries behind the documents."""

from termtide.actors.describing import Actors, describe_actors, most_cited
from termtide.actors.facts import PLURALS
from termtide.actors.subjects import find_teams, subject_actors

__all__ = ["PLURALS", "Actors", "describe_actors", "find_teams", "most_cited", "subject_actors"]
