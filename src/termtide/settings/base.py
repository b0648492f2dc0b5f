"""How settings are declared, and how presets and explicit options combine."""

import difflib
import re
from collections import ChainMap
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from termtide.errors import SettingError

Preset = Literal["trevisani-tuzzi", "tattershall"]
MACHINE = ("threads", "scheduler")
"""Settings that change no result and may not suit another day, so they are never stored."""
P = TypeVar("P", bound="Part")


def _split_commas(value: Any) -> Any:
    parts = [value] if isinstance(value, str) else value
    if not isinstance(parts, list | tuple) or not all(isinstance(part, str) for part in parts):
        return value
    return [name.strip() for part in parts for name in part.split(",") if name.strip()]


def _split_range(value: Any) -> Any:
    if isinstance(value, str):
        ends = [end.strip() or None for end in re.split("[:,–-]", value)]
        return ends * 2 if len(ends) == 1 else ends
    return (value, value) if isinstance(value, int) else value


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


COMMAS = BeforeValidator(_split_commas)
"""Lets a tuple be typed as `title,abstract`."""
RANGE = BeforeValidator(_split_range)
"""Lets a pair be typed as `1985:2024`."""
ONE_OR_MANY = BeforeValidator(_listed)
"""Lets one value stand for a tuple of one."""


class Part(BaseModel):
    """The settings of one stage. A field's docstring is its help text and its documentation."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", use_attribute_docstrings=True, defer_build=True
    )
    presets: ClassVar[dict[Preset, dict[str, Any]]] = {}
    applies_to: ClassVar[dict[tuple[str, str], tuple[str, ...]]] = {}
    """From a setting and one of its values to the settings that mean nothing without it."""

    preset: Preset | None = None
    """Follow a paper's procedure as published. Explicit options override it."""
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    """Seed of everything random."""
    threads: Annotated[int, Field(ge=1)] | None = None
    """Threads to use; all cores by default. Results do not depend on it."""

    @classmethod
    def resolve(
        cls,
        options: Mapping[str, Any],
        earlier: Mapping[str, Any] | None = None,
        folder: Path = Path(),
    ) -> Self:
        """Defaults, overridden by the preset, by options that were chosen `earlier`, and by
        `options`. One of the last that does not apply is refused. Files are sought in `folder`."""
        chosen = {**(earlier or {}), **options}
        try:
            given = cls._of_preset(chosen.get("preset")) | chosen
            values = dict(cls.model_validate(given, context=folder))
        except ValidationError as error:
            raise SettingError(cls._explain(error.errors()[0])) from None
        for part in cls.__mro__:
            for (method, needed), names in vars(part).get("applies_to", {}).items():
                for name in names:
                    if options.get(name) is not None and values[method] != needed:
                        raise SettingError(
                            f"Setting `{name}` applies only where `{method}` is {needed}. "
                            "Choose that, or leave the setting out."
                        )
        return _assemble(cls, chosen, values)

    def part(self, part: type[P]) -> P:
        """The settings of one stage alone."""
        values = {name: value for name, value in self if name in part.model_fields}
        return _assemble(part, self.options(part), values)

    def settled(self, **values: Any) -> Self:
        """These settings with values that were found automatically, and so are not chosen."""
        return _assemble(type(self), self.model_fields_set, dict(self) | values)

    def without(self, *names: str) -> Self:
        """These settings with some at their defaults, for a stage that must not depend on them."""
        defaults = {name: type(self).model_fields[name].default for name in names}
        return _assemble(type(self), self.model_fields_set - set(names), dict(self) | defaults)

    def options(self, part: "type[Part] | None" = None) -> dict[str, Any]:
        """The options that were chosen, or those of them that belong to `part`."""
        names = (part or type(self)).model_fields
        return {name: getattr(self, name) for name in names if name in self.model_fields_set}

    @classmethod
    def _of_preset(cls, preset: Any) -> dict[str, Any]:
        tables = [vars(part).get("presets", {}).get(str(preset), {}) for part in cls.__mro__]
        return dict(ChainMap(*tables))

    @classmethod
    def _explain(cls, error: Mapping[str, Any]) -> str:
        reason = error["msg"].removeprefix("Value error, ").rstrip(".")
        if not error["loc"]:
            return f"{reason}."
        name = error["loc"][0]
        if error["type"] == "extra_forbidden":
            close = difflib.get_close_matches(name, cls.model_fields, n=1)
            return f"There is no setting {name} here." + "".join(
                f" Did you mean {match}?" for match in close
            )
        return f"Setting {name} cannot be {error['input']!r}: {reason[0].lower()}{reason[1:]}."


def _assemble(part: Any, chosen: Iterable[str], values: dict[str, Any]) -> Any:
    """Settings from values that have been checked, of which only some were `chosen`."""
    return part.model_construct(set(chosen), **values)
