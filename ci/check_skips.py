#!/usr/bin/env python3
"""Reads the report of `ctest --output-junit`, and fails on a skip not in ci/allowed-skips.txt."""

import argparse
import re
import sys
import xml.etree.ElementTree as ET
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

ALLOWED = Path(__file__).with_name("allowed-skips.txt")

# How a skip shows in the output of pytest -rs, of Criterion with --verbose, and of a suite.
SKIP = re.compile(r"^(?:SKIPPED \[\d+\] \S+:|\[SKIP\] \S+:|SKIP) +(.*)", re.MULTILINE)


def skips(report: Path) -> Iterator[str]:
    for test in ET.parse(report).iter("testcase"):
        reasons = SKIP.findall(test.findtext("system-out", ""))
        if not reasons and test.get("status") in ("notrun", "disabled"):
            reasons = ["CTest did not run it, and it gives no reason"]
        yield from (f"{test.get('name')}: {reason}" for reason in reasons)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path)
    patterns = [line for line in ALLOWED.read_text().splitlines() if not line.startswith("#")]
    status = 0
    for skip, count in Counter(skips(parser.parse_args().report)).items():
        allowed = any(fnmatchcase(skip, pattern) for pattern in patterns)
        print(f"{'allowed' if allowed else 'NOT ALLOWED'} ({count}): {skip}")
        status |= not allowed
    if status:
        print("error: make those tests run, or list them in ci/allowed-skips.txt", file=sys.stderr)
    return status


if __name__ == "__main__":
    sys.exit(main())
