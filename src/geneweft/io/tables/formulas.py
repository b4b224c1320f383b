"""Keep text from running as a formula when a table is opened in a spreadsheet."""

import re

# A sign starts a formula unless a number, or nothing but more signs, follows it.
_FORMULA = re.compile(r"'*\s*(?:[=@]|[+-](?![+\-/ ]*\Z|(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?\Z))")
_SUSPECT = re.compile(r"\0'*\s*[=@+-]")


def guarded(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text[:1] == "'" and _FORMULA.match(text) else text


def all_guarded(texts: list[str]) -> list[str]:
    if not _SUSPECT.search("\0".join(["", *texts])):
        return texts
    return list(map({text: guarded(text) for text in set(texts)}.__getitem__, texts))
