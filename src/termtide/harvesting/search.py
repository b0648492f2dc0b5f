"""What the user asks a service for."""

import re
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from termtide.settings.base import COMMAS, RANGE, Part

_Year = Annotated[int, Field(ge=1000, le=2999)] | None


class Search(Part):
    """A search in one spelling, so that two runs can tell whether they ask the same."""

    source: Annotated[
        Literal["openalex", "crossref", "pubmed"], BeforeValidator(lambda name: str(name).lower())
    ]
    query: str
    issn: Annotated[tuple[str, ...], COMMAS, Field(max_length=100)]
    years: Annotated[tuple[_Year, _Year], RANGE]

    @field_validator("query")
    @classmethod
    def _read_query(cls, query: str) -> str:
        if re.search("[\ud800-\udfff]", query):
            raise ValueError("it is not valid text, so check the terminal's encoding")
        # Word processors curl the quotes of a pasted query, and no service takes those for quotes.
        query = " ".join(re.sub("[“”„]", '"', query).split())
        # Windows has no way to type double quotes within an argument that works in all its shells.
        return (
            query if '"' in query else re.sub(r"(?<![^\s(])'(\S.*?)'(?![^\s)\[~])", r'"\1"', query)
        )

    @field_validator("issn")
    @classmethod
    def _read_issns(cls, issns: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(sorted({_read_issn(issn) for issn in issns}))

    @model_validator(mode="after")
    def _check(self) -> Self:
        first, last = self.years
        if first and last and first > last:
            raise ValueError(f"The years {first}:{last} run backwards. Give {last}:{first}")
        if not self.query and not self.issn:
            raise ValueError("There is nothing to search for. Give a query, or a journal's `issn`")
        if re.fullmatch(r"\d{4}-\d{3}[\dXx]", self.query):
            raise ValueError(
                f"The query {self.query} looks like an ISSN. Give it as `issn`,"
                " or put it in double quotes to search for it as text"
            )
        return self

    def __str__(self) -> str:
        words = [self.source, repr(self.query), *(f"--issn {issn}" for issn in self.issn)]
        years = ":".join(str(year or "") for year in self.years)
        return " ".join(words) + f" --years {years}" * any(self.years)


def _read_issn(text: str) -> str:
    code = re.sub(r"[\s–-]", "", text.upper())
    if not re.fullmatch("[0-9]{7}[0-9X]", code):
        raise ValueError(f"{text} is not an ISSN, which looks like 0006-3444")
    digits = [10 if digit == "X" else int(digit) for digit in code]
    if sum(weight * digit for weight, digit in zip(range(8, 0, -1), digits, strict=True)) % 11:
        raise ValueError(f"the check digit of {text} does not fit, so look for a typing error")
    return f"{code[:4]}-{code[4:]}"
