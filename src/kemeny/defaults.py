"""Former entry points of `kemeny.definition`."""

from typing import Any

from kemeny.definition import define
from kemeny.problem.costs import Costs


def costs_from(data: Any, keywords: Any) -> Costs:
    return define(data, keywords).costs()


costs_of = costs_from


def definition(profile: Any, keywords: Any) -> dict[str, Any]:
    defined = define(profile, keywords)
    return {"ties": defined.ties, "unranked": defined.unranked, **defined.weighting}
