"""The C library names each option by the command's flag. This gives it Python's name."""

import re
import shlex

_ALIGN = "rename|include|exclude|join|transpose|permute|trim|reshape"
_WORD = r"(?:'[^'\n]*'|\\'|[\w+./:@%-])+"  # as quoted for a shell

# A proposal ends its line. Elsewhere, only a word in quotes or a placeholder is a flag's value.
_PROPOSAL = rf"(?<=with )(?P<steps>--(?:{_ALIGN}) {_WORD}(?: --(?:{_ALIGN}) {_WORD})*)$"
_VALUE = r"'[^'\n]*'|[A-Z]{4,}(?:=[A-Z]+)?|-?\d[\d.]*(?:e[+-]?\d+)?"
_FLAG = rf"(?<![^\s(])--(?P<flag>[a-z]+(?:-[a-z]+)*)\b(?: (?P<value>{_VALUE}))?"
_OPTION = re.compile(f"{_PROPOSAL}|{_FLAG}", re.MULTILINE)

_KEYWORDS = ("rule", "policy", "mask", "reference", "noise", "compute", "initial", "hardware")
_PHRASES = {
    "strict": "compare(strict=True)",
    "perturbed": "compare(perturbed=True)",
    "cast": "compare(cast=True)",
    "json": "Result.write(json=...)",
    "verbose": "Result.tensors",
    "fact": "hardware=",
}
_OF_THE_COMMAND = ("dtype", "follow-links", "buckets")


def _steps(flags: str) -> str:
    words = shlex.split(flags)
    pairs = zip(words[::2], words[1::2], strict=True)
    return f"align={[f'{flag[2:]}={value}' for flag, value in pairs]}"


def _spell(found: re.Match[str]) -> str:
    if found["steps"]:
        return _steps(found["steps"])
    flag, value = found["flag"], found["value"] or ""
    if flag in _ALIGN.split("|"):
        return _steps(f"--{flag} {value or '...'}")
    if flag in _KEYWORDS:
        return f"{flag}={value}"
    if flag in _PHRASES:
        return f"{_PHRASES[flag]} {value}".rstrip()
    return f"the command's {found[0]}" if flag in _OF_THE_COMMAND else found[0]


def in_python(text: str, keep: str | None = None) -> str:
    """`keep` names a flag that the caller has too."""
    return _OPTION.sub(
        lambda found: found[0] if keep and found["flag"] == keep else _spell(found), text
    )
