"""Makes a keyword parameter of each setting, so that none is declared twice."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic.fields import FieldInfo

from termtide.errors import InputError
from termtide.progress import watching
from termtide.settings.base import Part

T = TypeVar("T")
_ALL = ("settings", "options")
_PROGRESS = FieldInfo(
    default=None,
    description="A function that is told each step's name and the fraction of it that is done. "
    "It may raise Cancelled to stop the work.",
)


def takes(part: type[Part] | None = None) -> Callable[[Callable[..., T]], Callable[..., T]]:
    """Make a function public: its `settings` become keywords, and its data are checked.

    termtide's own code resolves the settings once, and passes them on as `settings`. A function
    that has more to combine them with takes `**options` instead, as they were typed.
    """

    def decorate(function: Callable[..., T]) -> Callable[..., T]:
        signature = inspect.signature(function)
        own = {name: one for name, one in signature.parameters.items() if name not in _ALL}

        @wraps(function)
        def public(
            *arguments: Any, settings: Part | None = None, progress: Any = None, **keywords: Any
        ) -> T:
            if part is not None and "settings" in signature.parameters:
                options = {name: keywords.pop(name) for name in list(keywords) if name not in own}
                if options or settings is None:
                    settings = part.resolve(options, settings.options(part) if settings else {})
                keywords["settings"] = settings.part(part)
            try:
                given = signature.bind(*arguments, **keywords).arguments
            except TypeError as error:
                raise InputError(f"{function.__name__}: {error}.") from None
            for name in own.keys() & given.keys():
                _check(function.__name__, own[name], given[name])
            if not (progress is None or callable(progress)):
                raise InputError("`progress` must be a function of a step's name and a fraction.")
            with watching(progress):
                return function(*arguments, **keywords)

        fields = ({} if part is None else part.model_fields) | {"progress": _PROGRESS}
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=field.default)
            for name, field in fields.items()
        ]
        meanings = "\n".join(f"    {name}: {meaning(field)}" for name, field in fields.items())
        vars(public).update(
            part=part, __signature__=signature.replace(parameters=[*own.values(), *added])
        )
        public.__doc__ = f"{inspect.getdoc(function)}\n\nKeyword Args:\n{meanings}"
        return public

    return decorate


def _check(function: str, parameter: inspect.Parameter, value: Any) -> None:
    kind = parameter.annotation
    with suppress(TypeError):  # Only classes and their unions can be checked.
        if kind is not float and not isinstance(value, kind):
            wanted = " or ".join(each.__name__ for each in get_args(kind) or [kind])
            advice = " Make one with count_terms." * ("TermTable" in wanted)
            raise InputError(
                f"{function} needs {parameter.name} to be of type {wanted.replace('NoneType', 'None')}, "
                f"not {type(value).__name__}.{advice}"
            )


def meaning(field: FieldInfo) -> str:
    """A setting's docstring, followed by the words that it allows."""
    words = choices(field.annotation)
    return f"{field.description}" + (f" Choices: {', '.join(words)}." if words else "")


def choices(annotation: Any) -> list[str]:
    """The words that a setting allows, if it allows nothing else."""
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    inner = [choices(arg) for arg in get_args(annotation) if arg not in (type(None), Ellipsis)]
    return inner[0] if len(inner) == 1 else []
