"""What each distinct text of a grid means."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, compress
from typing import Self

import numpy as np

from kemeny.io.cells import MISSING, number_within, numbers, spelled_ranks
from kemeny.utils.arrays import Array


@dataclass(frozen=True)
class Vocabulary:
    """Facts about texts, each an array that a cell's code indexes.

    Attributes
    ----------
    point, comma
        Its value with a decimal point and with a decimal comma, or NaN.
    missing
        Whether it means unranked.
    place
        Whether it is a word like "T2" or "201-250", which has a value if it stands among numbers.
    annotated
        Whether it is a number with more to it, like "71.2 ± 0.4" or "Rank 2".
    """

    texts: list[str]
    point: Array
    comma: Array
    missing: Array
    place: Array
    annotated: Array

    @classmethod
    def of(cls, texts: list[str]) -> Self:
        """Parse each text."""
        readings = np.full((len(texts), 2), np.nan)
        missing, place, annotated = np.zeros((3, len(texts)), bool)
        # A million ids are a million texts, so whole numbers are parsed in bulk.
        whole = np.fromiter(map(str.isdecimal, texts), bool, len(texts))
        readings[whole] = np.fromiter(map(float, compress(texts, whole.tolist())), float)[:, None]
        rest = np.flatnonzero(~whole)
        others = [texts[code] for code in rest.tolist()]
        readings[rest] = np.fromiter(chain.from_iterable(map(numbers, others)), float).reshape(
            -1, 2
        )
        folded = list(map(str.casefold, others))
        missing[rest] = list(map(MISSING.__contains__, folded))
        for at, rank in spelled_ranks(folded).items():
            readings[rest[at]] = rank
        for code in np.flatnonzero(np.isnan(readings).all(axis=1)).tolist():
            within, certain = number_within(texts[code])
            missing[code] |= texts[code].startswith(("NaN/", "-/"))  # the first of two figures
            if within and not np.isnan(values := numbers(within)).all():
                readings[code], place[code], annotated[code] = values, not certain, certain
        return cls(texts, readings[:, 0], readings[:, 1], missing, place, annotated)

    def without(self, markers: Sequence[str]) -> Self:
        """The same, with these further texts or numbers meaning unranked."""
        if not markers:
            return self
        folded = {marker.strip().casefold() for marker in markers}
        missing = self.missing | [text.casefold() in folded for text in self.texts]
        missing |= np.isin(self.value, [numbers(marker)[0] for marker in markers]) & ~self.place
        point, comma = (np.where(missing, np.nan, one) for one in (self.point, self.comma))
        return replace(self, point=point, comma=comma, missing=missing, place=self.place & ~missing)

    @cached_property
    def value(self) -> Array:
        """Its value. A decimal point is the likelier reading where it has two."""
        return np.where(np.isnan(self.point), self.comma, self.point)

    @cached_property
    def number(self) -> Array:
        """Whether it is a number, wherever it stands."""
        number: Array = ~np.isnan(self.value) & ~self.place
        return number

    @cached_property
    def word(self) -> Array:
        """Whether it is neither a number nor missing."""
        word: Array = ~self.number & ~self.missing
        return word

    def as_headings(self) -> Self:
        """The same for finding a header, in which "T2" and "Rank 2" are no numbers."""
        loose = self.place | self.annotated
        point, comma = (np.where(loose, np.nan, one) for one in (self.point, self.comma))
        return replace(self, point=point, comma=comma)
