"""Makes an option of each setting, so that none is declared twice."""

import inspect
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any, TypeVar

from cyclopts import Group, Parameter

from termtide.settings.base import Part
from termtide.settings.keywords import meaning
from termtide.settings.reference import HEADINGS, names_files, own_fields, repeats, typed

F = TypeVar("F", bound=Callable[..., None])


def with_settings(*parts: type[Part]) -> Callable[[F], F]:
    """Show a command's `**options` to the parser as the settings of these parts.

    Values stay text, for the settings to read and check. Only those typed reach the command.
    """

    def decorate(command: F) -> F:
        signature = inspect.signature(command)
        *fixed, _ = signature.parameters.values()
        added = [
            parameter
            for order, part in enumerate(HEADINGS, 1)
            if part is Part or part in parts
            for parameter in _parameters(part, Group(HEADINGS[part], sort_key=order))
        ]
        command.__signature__ = signature.replace(parameters=fixed + added)  # type: ignore[attr-defined]
        return command

    return decorate


def _parameters(part: type[Part], group: Group) -> Iterator[inspect.Parameter]:
    for name, field in own_fields(part).items():
        kind: Any = bool if field.annotation is bool else Path if names_files(field) else str
        kind = list[kind] if repeats(field) else kind
        default = typed(field, field.default)
        option = Parameter(
            help=meaning(field) + (default and f" [default: {default}]"),
            group=group,
            show_default=False,
            negative_none=(),
            metavar=None if kind is bool else "FILE" if names_files(field) else "VALUE",
        )
        yield inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[kind | None, option],
        )
