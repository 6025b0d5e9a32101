"""Reads the pages of the manual."""

import re
from dataclasses import dataclass

from harness import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^( *)```(\w*)\n(.*?)^\1```\n", re.M | re.S)


@dataclass
class Command:
    text: str
    shown: str  # the output that the page prints under it

    @property
    def status(self):
        """The exit status that the page leads its reader to expect."""
        if stated := re.search(r"# exits (\d)", self.text):
            return int(stated[1])
        if re.search(r"^(ERROR\b|error: )", self.shown, re.M):
            return 2
        return 1 if re.search(r"^FAIL(ED)? ", self.shown, re.M) else 0

    def missing_from(self, printed):
        """The shown lines with which no printed line starts. `...` stands for lines left out."""
        lines = [_without_figures(line) for line in printed.splitlines()]
        return [
            shown
            for shown in self.shown.splitlines()
            if shown.strip() != "..."
            and not any(line.startswith(_without_figures(shown)) for line in lines)
        ]


def _without_figures(line):
    """Figures differ between machines. A number within a name, as in dp=2, is no figure."""
    return re.sub(r"(?<![^ ])\d[\d.]*(e[-+]?\d+)?", "0", " ".join(line.split()))


def blocks(page):
    """Each fenced block, as (language, text)."""
    found = FENCED.findall(page.read_text())
    return [(kind, re.sub(f"(?m)^{indent}", "", text)) for indent, kind, text in found]


def opening(page):
    """The prose after the title, and the kind of the first block, if no heading comes between."""
    found = re.match(r"# .*\n\n((?:[^#`\n].*\n|`[^`].*\n|\n)*)```(\w*)", page.read_text())
    return found.groups() if found else ("", None)


def file_name(block):
    """The name in a first line such as `/* mean.c */` or `# test_norm.py`, or None."""
    found = re.match(r"(?:/\*|#) (\w+\.(?:c|py))\b", block)
    return found and found[1]


def commands(block):
    """Those of a console block."""
    found = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.M)
    return [Command(text, shown) for text, shown in found]


def prose(page):
    return FENCED.sub("", page.read_text())


def links(page):
    return re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}
