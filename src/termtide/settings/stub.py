"""Writes `__init__.pyi`, from which editors and type checkers learn the public names."""

import inspect
import re
from importlib import import_module
from typing import Annotated, Any, Literal, get_args, get_origin

from termtide.settings.base import Part

_HEAD = """\
# Made by: python -m termtide.settings.reference
# fmt: off
# ruff: noqa: E501, I001, UP037
from collections.abc import Callable, Iterable
from typing import Any, Literal, TypedDict, Unpack
"""
_PROGRESS = """\
class _Progress(TypedDict, total=False):
    progress: Callable[[str, float], object] | None
"""
_EMPTY = "    ...\n"


def type_stub() -> str:
    """The public names, with each function's settings as typed keywords."""
    termtide = import_module("termtide")
    imports, parts, functions = set(), dict[type[Part], None](), []
    for name in (name for name in dir(termtide) if name != "__version__"):
        value = getattr(termtide, name)
        if not hasattr(value, "__wrapped__"):
            imports.add(f"from {value.__module__} import {name} as {name}")
            continue
        lineage = reversed(value.part.__mro__ if value.part else ())
        parts |= dict.fromkeys(part for part in lineage if issubclass(part, Part))
        options = f"_{value.part.__name__}" if value.part else "_Progress"
        own = [
            one
            for one in inspect.signature(value).parameters.values()
            if one.annotation is not one.empty
        ]
        rest = inspect.Parameter("options", inspect.Parameter.VAR_KEYWORD)
        signature = str(inspect.signature(value).replace(parameters=[*own, rest]))
        signature = signature.replace("**options", f"**options: Unpack[{options}]")
        signature = re.sub(r"(?<=pathlib)\._local", "", signature)
        imports |= {f"import {module}" for module in re.findall(r"([a-z][\w.]*)\.\w+", signature)}
        functions.append(f"def {name}{signature}: ...")
    classes = [_PROGRESS, *map(_keywords, parts)]
    return "\n".join([_HEAD, *sorted(imports), "\n__version__: str\n", *classes, *functions, ""])


def _keywords(part: type[Part]) -> str:
    bases = ["_Progress"] if part is Part else [f"_{base.__name__}" for base in part.__bases__]
    own = [name for name in inspect.get_annotations(part) if name in part.model_fields]
    lines = [f"    {name}: {_hint(part.model_fields[name].annotation)}\n" for name in own]
    return f"class _{part.__name__}({', '.join(bases)}, total=False):\n{''.join(lines) or _EMPTY}"


def _hint(annotation: Any) -> str:
    """What may be typed for a setting: a tuple may also be one value, or text such as 1:3."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        return str(annotation).removeprefix("typing.")
    if origin is tuple:
        return "Any" if "Path" in str(annotation) else "Iterable[Any] | str | float"
    if origin is not None:
        hints = [_hint(one) for one in arguments[: 1 if origin is Annotated else None]]
        return "Any" if "Any" in hints else " | ".join(hints)
    plain = {bool: "bool", int: "int", float: "float", str: "str", type(None): "None"}
    return plain.get(annotation, "Any")
