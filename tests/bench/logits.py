"""Judges the logits of trained models under `logits`, in correct runs and with planted bugs.

    logits.py BUILD [--held-out]

The rule's allowances were set on the first list of models, and `--held-out` runs the second.
It needs PyTorch and transformers, and downloads the models.
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors.torch import save_file

DEVELOPMENT = ["distilbert/distilgpt2", "distilbert/distilbert-base-uncased"]
HELD_OUT = ["openai-community/gpt2", "google-t5/t5-small"]
DTYPES = [torch.float32, torch.bfloat16, torch.float16]
TEXTS = [
    "The river rose in the night, and by morning the lower fields lay under a foot of brown water.",
    "def mean(values): return sum(values) / len(values) if values else float('nan')  # no values",
]
TOKENS = 16

Runs = Iterator[tuple[str, torch.Tensor]]


def load(name: str, dtype: torch.dtype, attention: str) -> Any:
    kind = "Seq2SeqLM" if "t5" in name else "MaskedLM" if "bert-base" in name else "CausalLM"
    auto = getattr(transformers, f"AutoModelFor{kind}")
    attention = "eager" if "t5" in name else attention
    return auto.from_pretrained(name, dtype=dtype, attn_implementation=attention).eval()


def inputs(model: Any, ids: torch.Tensor, source: torch.Tensor) -> dict[str, torch.Tensor]:
    if model.config.is_encoder_decoder:
        return {"input_ids": source, "decoder_input_ids": ids}
    return {"input_ids": ids}


def whole(model: Any, ids: torch.Tensor) -> torch.Tensor:
    logits: torch.Tensor = model(**inputs(model, ids, ids)).logits
    return logits


def with_cache(model: Any, ids: torch.Tensor, chunk: int) -> torch.Tensor:
    cache, parts = None, []
    for part in ids.split(chunk, 1):
        output = model(**inputs(model, part, ids), past_key_values=cache, use_cache=True)
        cache = output.past_key_values
        parts.append(output.logits)
    return torch.cat(parts, 1)


def correct_runs(model: Any, other: Any, ids: torch.Tensor) -> Runs:
    yield "other attention", whole(other, ids)
    yield "one sample at a time", torch.cat([whole(model, row[None]) for row in ids])
    if model.can_generate():
        yield "KV cache", with_cache(model, ids, 1)
        yield "chunked prefill", with_cache(other, ids, 5)


def buggy_runs(logits: torch.Tensor) -> Runs:
    yield "shifted by a token", logits.roll(1, 1)
    for temperature in (0.7, 0.99):
        yield f"temperature {temperature}", logits / temperature
    stale = logits.clone()
    stale[1, 9] = logits[1, 8]
    yield "one stale position", stale


def judge(build: Path, folder: Path, logits: torch.Tensor, *flags: str) -> dict[str, Any]:
    save_file({"logits": logits.contiguous()}, folder / "candidate.safetensors")
    command = [str(build / "bin/numparity"), "compare", "baseline.safetensors"]
    command += ["candidate.safetensors", "--rule", "logits: {}", "--json", "out.json", *flags]
    subprocess.run(command, cwd=folder, capture_output=True, check=False)
    tensor: dict[str, Any] = json.loads((folder / "out.json").read_text())["tests"][0]["tensors"][0]
    return tensor


def report(label: str, verdict: Callable[..., dict[str, Any]], wanted: str) -> Iterator[str]:
    """Prints one run without and with a reference, and yields each wrong verdict."""
    columns = []
    for way, flags in (("spacing", []), ("reference", ["--reference", "reference.safetensors"])):
        tensor = verdict(*flags)
        columns.append(f"{tensor['status']} {float(tensor.get('headroom', 0)):9.3g}×")
        yield f"{'right' if tensor['status'] == wanted else 'WRONG'} {wanted} by {way}"
    kind = tensor.get("diagnosis", {}).get("kind", "")
    mean = float(tensor["details"]["mean_kl"])
    print(f"{label:<60} KL {mean:9.3g}  {'  '.join(columns)}  {kind}", flush=True)


@torch.no_grad()
def run_model(build: Path, folder: Path, name: str) -> Iterator[str]:
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    ids = torch.tensor([tokenizer(text).input_ids[:TOKENS] for text in TEXTS])
    for dtype in DTYPES:
        model, other = load(name, dtype, "sdpa"), load(name, dtype, "eager")
        baseline = whole(model, ids)
        runs = [(*run, "pass") for run in correct_runs(model, other, ids)]
        runs += [(*run, "fail") for run in buggy_runs(baseline)]
        save_file({"logits": baseline}, folder / "baseline.safetensors")
        save_file({"logits": whole(other.double(), ids)}, folder / "reference.safetensors")
        for what, logits, wanted in runs:
            label = f"{name.split('/')[1]}, {str(dtype)[6:]}, {what}"
            yield from report(label, partial(judge, build, folder, logits), wanted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--held-out", action="store_true")
    arguments = parser.parse_args()
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for name in HELD_OUT if arguments.held_out else DEVELOPMENT:
            counts.update(run_model(arguments.build.resolve(), Path(folder), name))
    for outcome, count in sorted(counts.items()):
        print(count, outcome)


if __name__ == "__main__":
    main()
