"""instances: list the registry, or improve it."""

import json
from typing import Annotated

import typer

from kemeny.cli import display
from kemeny.cli.options import Seed
from kemeny.instances import Entry, entry
from kemeny.instances.manifest import MANIFEST, is_in, named, registry, require_suites
from kemeny.utils.text import columns_text, number


def instances(
    names: Annotated[
        list[str] | None, typer.Argument(help="Suites or instances; by default all.")
    ] = None,
    tag: Annotated[
        list[str] | None, typer.Option(help="Only those with this tag or kind; may be repeated.")
    ] = None,
    min_items: Annotated[int, typer.Option(help="Only those with at least so many items.")] = 0,
    max_items: Annotated[
        int | None, typer.Option(help="Only those with at most so many items.")
    ] = None,
    bundled: Annotated[
        bool, typer.Option("--bundled", help="Only those that work offline.")
    ] = False,
    refresh: Annotated[
        bool,
        typer.Option("--refresh", help="Solve them again, and keep what improves the manifest."),
    ] = False,
    time_limit: Annotated[float, typer.Option(help="With --refresh, seconds for each.")] = 60,
    seed: Seed = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list.")] = False,
) -> None:
    """List the registry's instances, with their best known distances and bounds."""
    wanted = {one.name for name in names or ["all"] for one in named(name)}
    require_suites(tag or ())
    chosen = [
        one
        for one in registry().values()
        if one.name in wanted
        and is_in(one, tag or ())
        and min_items <= one.items <= (one.items if max_items is None else max_items)
        and (one.bundled or not bundled)
    ]
    if refresh:
        from kemeny.instances.refresh import refresh as refreshed

        for old, new in refreshed(MANIFEST, [one.name for one in chosen], time_limit, seed):
            display.say(f"{new.name}: {'unchanged' if new == old else 'improved'}")
        chosen = [entry(one.name) for one in chosen]
    if as_json:
        print(json.dumps([one.to_dict() for one in chosen]))
        return
    header = ("name", "items", "judges", "best known", "bound", "bundled", "kind", "ties", "tags")
    print(columns_text([header, *map(_row, chosen)], "<>>>><<<<"))


def _row(one: Entry) -> tuple[object, ...]:
    return (
        one.name,
        one.items,
        one.judges or "-",
        number(one.best_known),
        "proved" if one.proved else number(one.lower_bound),
        "yes" if one.bundled else "no",
        ",".join(one.kind),
        "allowed" if one.options["ties"] else "forbidden",
        ",".join(one.tags),
    )
