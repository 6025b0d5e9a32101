"""Made-up results files, for testing the reports apart from the code that judges."""

import json

NORM = {"kind": "norm", "bound": 0.0829, "source": "policy.yaml:5"}
OVERRIDE = {
    "kind": "norm",
    "bound": 0.125,
    "source": "policy.yaml:9",
    "when": "gpu: *A6000*",
    "reason": "bf16 ring over PCIe",
    "expires": "2031-06-01",
    "replaces": "norm (policy.yaml:5)",
}
HOSTILE = (
    "</script><img src=x onerror=\"document.title='owned'\"><!-- ]]> &amp; `|``` [a](b)"
    " \x1b[2J\x07\x9b\u202e\uffff"
)
PICTURE = {
    "height": 4,
    "width": 8,
    "rows": 2,
    "columns": 4,
    "cells": [0, 0, 0.5, 3.5, 0, 0, "nan", 1],
    "row_edges": [2],
    "column_edges": [4],
    "histogram": [{"low": 0, "high": 0, "count": 16}, {"low": 2, "high": 4, "count": 15}],
    "worst": [{"difference": 3.5, "index": 15, "baseline": 3.5, "candidate": 7}],
}


def tensor(name, measured=0.01, kind="scale", rule=NORM, **more):
    result = {
        "name": name,
        "status": "pass" if measured <= rule["bound"] else "fail",
        "dtype": "f32",
        "candidate_dtype": "f32",
        "shape": [4, 8],
        "rule": rule,
        "criterion": "rel_norm",
        "measured": measured,
        "limit": rule["bound"],
        "metrics": {
            "elements": 32,
            "differing": 32,
            "rel_norm": measured,
            "max_abs": 3.5,
            "max_abs_at": {"index": 15, "baseline": 3.5, "candidate": 7},
        },
    }
    if result["status"] == "fail":
        result["diagnosis"] = {"kind": kind, "text": f"It looks like {kind} in {name}."}
    return result | more


def case(layout, tensors=(), test="gradients", **more):
    result = {
        "name": f"decoder/{test}/{layout}",
        "suite": "decoder",
        "test": test,
        "layout": layout,
        "status": "pass",
        "ordered": True,
        "seed": 7,
        "hardware": {"cpu": "Zen 3", "ranks": layout[-1]},
        "repeat": f"./decoder --filter 'decoder/{test}/{layout}' --seed 7",
        "tensors": list(tensors),
    }
    if any(each["status"] == "fail" for each in result["tensors"]):
        result["status"] = "fail"
        result["diagnosis"] = {
            "kind": "scale",
            "text": "Twice too large.",
            "hint": "Likely: a sum.",
        }
    return result | more


def comparison(tensors, **more):
    result = case("1", tensors, compares_files=True, ordered=False, name="b.safetensors")
    for key in ("suite", "test", "layout", "seed"):
        del result[key]
    return result | {"repeat": "numparity compare a.safetensors b.safetensors"} | more


def hostile_case():
    rule = {key: HOSTILE for key in OVERRIDE} | {"bound": 0.5}
    diagnosis = dict.fromkeys(("kind", "text", "hint", HOSTILE), HOSTILE)
    texts = dict.fromkeys(("name", "suite", "message", "output", "repeat"), HOSTILE)
    return case(
        HOSTILE,
        [tensor(HOSTILE, 1, rule=rule, message=HOSTILE, diagnosis=diagnosis)],
        status="error",
        error_kind=HOSTILE,
        diagnosis=diagnosis,
        hardware={HOSTILE: HOSTILE},
        warnings=[HOSTILE],
        attempts=[dict.fromkeys(("error_kind", "message", "output"), HOSTILE)],
        **texts,
    )


def store(path, *tests, **more):
    path.write_text(json.dumps({"version": 1, "name": "decoder", "tests": tests} | more))
    return path
