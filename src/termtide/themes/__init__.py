"""Themes: the standing parts of a field, to one of which every document belongs."""

from termtide.themes.forming import STABLE, find_themes
from termtide.themes.result import Themes

__all__ = ["STABLE", "Themes", "find_themes"]
