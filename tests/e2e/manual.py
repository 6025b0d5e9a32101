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
        if re.search(r"^(ERROR |error: )", self.shown, re.M):
            return 2
        return 1 if re.search(r"^FAIL ", self.shown, re.M) else 0


def blocks(page):
    """Each fenced block, as (language, text)."""
    found = FENCED.findall(page.read_text())
    return [(kind, re.sub(f"(?m)^{indent}", "", text)) for indent, kind, text in found]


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
