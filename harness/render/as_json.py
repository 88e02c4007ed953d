"""Any record as JSON."""

import json

import msgspec


def as_json(value: object, one_line: bool = False) -> str:
    """Pure ASCII, so that no terminal code or stray byte in a name can do harm."""
    text = json.dumps(msgspec.to_builtins(value), indent=None if one_line else 2)
    return text.replace("\x7f", r"\u007f") + "\n"
