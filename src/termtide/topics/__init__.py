"""Topics: terms that burst together."""

from termtide.topics.forming import detect_bursts, form_topics
from termtide.topics.grouping import Groups, group_bursts
from termtide.topics.result import Bursts

__all__ = ["Bursts", "Groups", "detect_bursts", "form_topics", "group_bursts"]
