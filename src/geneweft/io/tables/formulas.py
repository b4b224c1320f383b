"""Keep text from running as a formula when a table is opened in a spreadsheet."""

import re

# A sign starts a formula unless a number, or nothing but more signs, follows it.
_FORMULA = re.compile(r"'*\s*(?:[=@]|[+-](?![+\-/ ]*\Z|(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?\Z))")
_SUSPECT = re.compile(r"\0'*\s*[=@+-]")
# Such as +dox: a spreadsheet would show an error for it, but it can call nothing.
_SIGNED_WORD = re.compile(r"[+-][\w .,/+%-]*")


def guarded(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text[:1] == "'" and _FORMULA.match(text) else text


def all_guarded(texts: list[str], *, for_treeview: bool = False) -> list[str]:
    """Java TreeView shows the apostrophe, so its files get one only before text that could run."""
    if not _SUSPECT.search("\0".join(["", *texts])):
        return texts
    risky = {text for text in set(texts) if not (for_treeview and _SIGNED_WORD.fullmatch(text))}
    return list(map({text: guarded(text) for text in risky}.get, texts, texts))
