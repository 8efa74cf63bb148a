from typing import Any


def key_label(key: Any, snapshot: Any) -> str:
    return " · ".join(filter(None, key[1:]))


def choices_of(key: Any) -> list[tuple[str, str]]:
    return []
