"""Bursts of terms, and terms that are fading."""

from termtide.bursts.detect import Detection, find_bursts
from termtide.bursts.states import find_states

__all__ = ["Detection", "find_bursts", "find_states"]
