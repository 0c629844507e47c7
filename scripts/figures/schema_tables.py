"""Writes the manual's tables of keys from the schemas of manifests and boards."""

import ast
import functools
import inspect
import itertools
import json
from typing import Any

import msgspec

from fantosoc.catalog import schema
from fantosoc.soc.board import Board, BoardPins
from fantosoc.support.schema import Entry


def _descriptions(kind: type[Entry]) -> dict[str, str]:
    """Return the text that stands under each field, the inherited ones last."""
    found = {}
    for owner in kind.__mro__[: kind.__mro__.index(Entry)]:
        (definition,) = ast.parse(inspect.getsource(owner)).body
        assert isinstance(definition, ast.ClassDef)
        for field, text in itertools.pairwise(definition.body):
            if isinstance(field, ast.AnnAssign) and isinstance(text, ast.Expr):
                found[ast.unparse(field.target)] = " ".join(ast.literal_eval(text.value).split())
    return found


def _default(field: Any) -> str:
    if field.required:
        return "required"
    if isinstance(field.default, bool) or (isinstance(field.default, str) and field.default):
        return f"`{json.dumps(field.default)}`"
    return f"{field.default:,}" if isinstance(field.default, int) else "none"


def _limits(field: Any) -> str:
    options = getattr(field.type, "types", [field.type])
    ranges = [option for option in options if getattr(option, "le", None) is not None]
    return "".join(f" ({option.ge:,} to {option.le:,})" for option in ranges)


def _rows(kind: type[Entry], prefix: str = "") -> str:
    described: Any = msgspec.inspect.type_info(kind)
    fields, rows = {field.name: field for field in described.fields}, ""
    for key, text in _descriptions(kind).items():
        meaning, _, default = text.partition(". Default: ")
        cells = (
            f"`{prefix}{key}`{_limits(fields[key])}",
            default or _default(fields[key]),
            meaning,
        )
        rows += f"| {' | '.join(cells)} |\n"
    return rows


def key_table(kind: type[Entry]) -> str:
    return "| Key | Default | Meaning |\n|---|---|---|\n" + _rows(kind)


_KINDS: dict[str, Any] = {
    "unit": schema.UnitEntry,
    "cipher": schema.CipherEntry,
    "function": schema.FunctionEntry,
    "argument": schema.ArgumentEntry,
    "impl": schema.ImplEntry,
    "component": schema.ComponentEntry,
}
TABLES: dict[str, Any] = {
    f"{name}-keys": functools.partial(key_table, kind) for name, kind in _KINDS.items()
} | {"board-keys": lambda: key_table(Board) + _rows(BoardPins, "pins.")}
