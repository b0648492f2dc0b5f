"""Bursts of terms, and terms that are fading."""

from termtide.bursts.detect import Detection, find_bursts

__all__ = ["Detection", "find_bursts"]
