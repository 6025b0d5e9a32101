"""Text from a file reaches no terminal as a control sequence, and no report as markup."""

import json
import re
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from arrays import counting, entries, save, save_pickle, text, view
from stored_results import HOSTILE, case, hostile_case, store, tensor

TEXT = f"EVIL\r\u2066\nPASS forged {HOSTILE}"
CONTROL = re.compile("[\0-\t\v-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|^PASS forged", re.MULTILINE)
REPORTS = "--json", "r.json", "--junit", "r.xml", "--html", "r.html", "--markdown", "r.md"
FILE = TEXT.replace("/", "")


def check_shown(shown):
    assert "EVIL" in shown
    assert not CONTROL.findall(shown), ascii(shown)


def check_reports(folder):
    reports = {name: (folder / name).read_bytes().decode() for name in REPORTS[1::2]}
    for name, report in reports.items():
        check_shown(report)
        assert name in ("r.json", "r.md") or "<img" not in report
    assert {each.tag for each in ET.fromstring(reports["r.xml"]).iter()}.isdisjoint(
        {"img", "script"}
    )
    prose = re.sub(r"(?s)\n(```+)\n.*?\n\1\n|`[^`\n]*`", "", reports["r.md"])
    assert "EVIL" not in prose
    assert not set(prose) & set("<[`")


@pytest.fixture
def files(tmp_path):
    save(tmp_path / "a", {TEXT: counting(4, 4), f"{TEXT}.only": counting(1)})
    save(tmp_path / "b", {TEXT: counting(4, 4) * np.float32(1 + 2e-5)})
    save(tmp_path / "folder" / FILE, {"w": counting(1)})
    save(tmp_path / "folder" / f"{FILE}.d/a", {"w": counting(1)})
    call = b"\x8c\1m" + text(TEXT) + b"\x93)R"
    save_pickle(tmp_path / "c.pt", entries((text("w"), view(0, (), ())), (text(TEXT), call)))
    save_pickle(tmp_path / "d.pt", entries((text("w"), view(0, (), ()))))
    (tmp_path / "x.index.json").write_text(json.dumps({"weight_map": {"w": TEXT}}))
    (tmp_path / "damaged").write_bytes((tmp_path / "b").read_bytes().replace(b"F32", b"F33"))
    rule = {"norm": {"bound": 1e-7}, "reason": TEXT}
    override = rule | {"when": {"accelerator": "*"}, "evidence": TEXT}
    policy = {"version": 1, "rules": [rule, rule | {"match": TEXT + "?"}], "overrides": [override]}
    (tmp_path / "policy").write_text(json.dumps(policy))
    (tmp_path / "typo").write_text(json.dumps({"version": 1, TEXT: 1}))
    store(tmp_path / "results", hostile_case() | {"name": TEXT}, host=TEXT)


HARDWARE = "--hardware", f"accelerator={TEXT}"
WITH_REPORTS = {
    "names": ("compare", "a", "b", "--verbose"),
    "notes": ("compare", "c.pt", "d.pt"),
    "unread": ("compare", "folder", "folder"),
    "paths": ("compare", "a", f"folder/{FILE}"),
    "header": ("compare", "a", "damaged"),
    "index": ("compare", "a", "x.index.json"),
    "policy": ("compare", "a", "b", "--policy", "policy", *HARDWARE),
    "bad policy": ("compare", "a", "b", "--policy", "typo"),
    "results": ("report", "results", "--verbose"),
    "command": ("run", "--baseline", "cp a {out}/", "--candidate", "cp b {out}/"),
    "output": ("run", "--baseline", "cp a {out}/", "--candidate", "cat c.pt; false"),
}
WITHOUT_REPORTS = {
    "inspect": ("inspect", "a"),
    "inspect notes": ("inspect", "c.pt"),
    "inspect folder": ("inspect", "folder"),
    "audit": ("audit", "a", "--rule", "norm: {bound: 5}", "--verbose"),
    "explain": ("explain", TEXT, "--policy", "policy", *HARDWARE),
    "usage": ("compare", f"--{TEXT}"),
    "subcommand": (TEXT,),
}


@pytest.mark.parametrize("route", WITH_REPORTS)
def test_with_reports(numparity, files, tmp_path, route):
    check_shown(numparity(*WITH_REPORTS[route], *REPORTS).output)
    if route != "notes":
        check_reports(tmp_path)


@pytest.mark.parametrize("route", WITHOUT_REPORTS)
def test_on_the_terminal(numparity, files, route):
    check_shown(numparity(*WITHOUT_REPORTS[route]).output)


def test_tune_and_the_policy_that_it_writes(numparity, files, tmp_path):
    (tmp_path / "p").write_text("version: 1\nrules:\n  - norm: {bound: 1e-7}\n")
    policy = "--policy", "p"
    compare = "compare", "a", "b", "--exclude", "*.only", *policy, *HARDWARE
    numparity(*compare, "--json", "r.json", status=1)
    check_shown(numparity("tune", "r.json", *policy, "--reason", TEXT, "--write", status=0).output)
    check_shown((tmp_path / "p").read_bytes().decode())
    numparity(*compare, status=0)
    store(tmp_path / "bug", case("dp=2", [tensor(TEXT, 1)]))
    check_shown(numparity("tune", "bug", *policy, "--reason", "x").output)
