"""Words counts and lists, for messages and reports."""

from collections.abc import Iterable


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Iterable[str], limit: int, separator: str = ", ") -> str:
    """Join the first `limit` of the distinct names, and say how many more there are."""
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - limit:,} more" if len(distinct) > limit else ""
    return separator.join(distinct[:limit]) + more
