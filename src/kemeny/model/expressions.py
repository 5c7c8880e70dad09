"""PuLP expressions whose comparisons refuse to be taken for true or false.

Python reads ``2 <= x <= 3`` as ``(2 <= x) and (x <= 3)``. PuLP's own constraints count as true, so
the first half would vanish, and the answer to another problem would be proved optimal.
"""

from typing import Any

import pulp

from kemeny.utils.errors import KemenyError


class _Comparison(pulp.LpConstraint):  # type: ignore[misc]
    def __bool__(self) -> bool:
        raise KemenyError(
            "A constraint is neither true nor false, so it cannot be chained, as in 2 <= x <= 3, "
            'or used with "and", "or" or "if". Add each side on its own.'
        )


class Expression(pulp.LpAffineExpression):  # type: ignore[misc]
    """An expression of a `Model`. Sums and multiples that start from one are of this kind too."""

    def emptyCopy(self) -> "Expression":
        return Expression()

    def copy(self) -> "Expression":
        return Expression(self)

    def __le__(self, other: Any) -> Any:
        return _Comparison(self - other, pulp.LpConstraintLE)

    def __ge__(self, other: Any) -> Any:
        return _Comparison(self - other, pulp.LpConstraintGE)

    def __eq__(self, other: Any) -> Any:
        return _Comparison(self - other, pulp.LpConstraintEQ)
