"""Writes `__init__.pyi`, from which editors and type checkers learn the public names."""

import inspect
import re
from importlib import import_module
from typing import Annotated, Any, Literal, get_args, get_origin

_HEAD = """\
# Made by: python -m termtide.settings.reference
# fmt: off
# ruff: noqa: E501, I001, UP037
from collections.abc import Callable, Iterable
from typing import Any, Literal, TypedDict, Unpack
"""


def type_stub() -> str:
    """The public names, with each function's settings as typed keywords."""
    termtide = import_module("termtide")
    imports, parts, functions = set(), dict[Any, str](), []
    for name in (name for name in dir(termtide) if name != "__version__"):
        value = getattr(termtide, name)
        if not hasattr(value, "__wrapped__"):
            imports.add(f"from {value.__module__} import {name} as {name}")
            continue
        options = parts.setdefault(
            value.part, f"_{value.part.__name__ if value.part else 'Progress'}"
        )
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
    classes = [
        f"class {name}(TypedDict, total=False):\n"
        "    progress: Callable[[str, float], object] | None\n"
        + "".join(
            f"    {key}: {_hint(one.annotation)}\n"
            for key, one in getattr(part, "model_fields", {}).items()
        )
        for part, name in parts.items()
    ]
    return "\n".join([_HEAD, *sorted(imports), "\n__version__: str\n", *classes, *functions, ""])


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
