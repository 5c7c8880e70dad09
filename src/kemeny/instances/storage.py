"""The manifest as a file: sets of entries, with what a set's entries share stated once."""

import json
from dataclasses import MISSING, asdict, fields
from itertools import groupby
from pathlib import Path
from typing import Any

from kemeny.instances.description import Entry
from kemeny.utils.files import write_bytes

FORMAT = 2
# Stands for the file's own name at the end of an address.
_FILE_NAME = "{file}"
_OPTIONAL = {field.name for field in fields(Entry) if field.default is not MISSING}

Fields = dict[str, Any]


def read_manifest(path: Path) -> list[Entry]:
    """The entries in a manifest."""
    content = json.loads(path.read_text(encoding="utf-8"))
    listed = []
    for group in content["sets"]:
        for own in group["instances"]:
            given = _merged(group["shared"], own)
            if given["url"]:
                given["url"] = given["url"].replace(_FILE_NAME, _file_name(given))
            listed.append(Entry(**given))
    return listed


def write_manifest(path: Path, listed: list[Entry]) -> None:
    """Write one entry a line, so that a change to an entry is a small difference."""
    blocks = []
    for _, members in groupby(listed, key=_set_of):
        stored = [_stored(one) for one in members]
        shared = _common(stored) if len(stored) > 1 else {}
        lines = ",\n".join(f"  {_json(_without(one, shared))}" for one in stored)
        blocks.append(f' {{"shared":{_json(shared)},"instances":[\n{lines}\n ]}}')
    body = ",\n".join(blocks)
    write_bytes(path, f'{{"format":{FORMAT},"sets":[\n{body}\n]}}\n'.encode())


def _set_of(one: Entry) -> tuple[object, ...]:
    return one.citation, one.literature and one.source


def _stored(one: Entry) -> Fields:
    given = {k: v for k, v in asdict(one).items() if v is not None or k not in _OPTIONAL}
    if one.url and one.url.endswith(f"/{_file_name(given)}"):
        given["url"] = one.url.removesuffix(_file_name(given)) + _FILE_NAME
    return given


def _file_name(given: Fields) -> str:
    return str(given["file"]).rpartition("/")[2]


def _common(records: list[Fields]) -> Fields:
    """The fields that are equal in all records, also within nested ones."""
    shared = {}
    for key in records[0]:
        values = [record.get(key, MISSING) for record in records]
        if all(value == values[0] for value in values):
            shared[key] = values[0]
        elif all(isinstance(value, dict) for value in values):
            shared[key] = _common([record[key] for record in records])
    return shared


def _without(record: Fields, shared: Fields) -> Fields:
    return {
        key: _without(value, shared[key]) if key in shared else value
        for key, value in record.items()
        if shared.get(key, MISSING) != value
    }


def _merged(shared: Fields, own: Fields) -> Fields:
    nested = {key: _merged(shared[key], own[key]) for key in own.keys() & shared.keys()}
    return shared | own | nested


def _json(value: Fields) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
