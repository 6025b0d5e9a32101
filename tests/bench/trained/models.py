"""Trained models, cut to their first layers so that thousands of runs take minutes on one core."""

from collections import Counter
from dataclasses import dataclass
from pydoc_data.topics import topics
from typing import Any

import torch
import torch.nn.functional as F
import transformers
from torch import Tensor, nn

BATCH, TOKENS, VOCABULARY, PIXELS, CLASSES = 8, 10, 512, 32, 10

NAMES = {
    "minilm": ("encoder", "sentence-transformers/all-MiniLM-L6-v2", 3),
    "distilgpt2": ("decoder", "distilbert/distilgpt2", 1),
    "resnet_stage1": ("convolutional", "microsoft/resnet-50", 1),
    "e5": ("encoder", "intfloat/e5-small-v2", 2),
    "marco": ("encoder", "cross-encoder/ms-marco-MiniLM-L6-v2", 2),
    "smollm2": ("decoder", "HuggingFaceTB/SmolLM2-135M-Instruct", 2),
    "resnet_stage2": ("convolutional", "microsoft/resnet-50", 2),
}


@dataclass
class Batch:
    inputs: Tensor  # token ids or images
    targets: Tensor
    valid: Tensor  # false on padding

    def rows(self, index: Tensor) -> "Batch":
        return Batch(self.inputs[index], self.targets[index], self.valid[index])

    def padded(self, extra: int) -> "Batch":
        return Batch(*(F.pad(each, (0, extra)) for each in (self.inputs, self.targets, self.valid)))


class Network(nn.Module):
    """Maps a batch to its scores and its layers' outputs. `moved` multiplies the first floats."""

    def __init__(self, kind: str, body: Any, text: Tensor) -> None:
        super().__init__()
        self.kind, self.body, self.text = kind, body, text
        if kind == "convolutional":
            self.head = nn.Linear(body.config.hidden_sizes[-1], CLASSES)

    def batch(self, rng: torch.Generator) -> Batch:
        if self.kind == "convolutional":
            octaves = [torch.randn(BATCH, 3, n, n, generator=rng) for n in (2, 4, 8, 16, 32)]
            images = torch.stack([F.interpolate(o, PIXELS, mode="bilinear") for o in octaves])
            labels = torch.randint(CLASSES, (BATCH, 1), generator=rng)
            return Batch(images.sum(0) / 2, labels, torch.ones(BATCH, 1, dtype=torch.bool))
        starts = torch.randint(len(self.text) - TOKENS - 1, (BATCH, 1), generator=rng)
        words = self.text[starts + torch.arange(TOKENS + 1)]
        lengths = torch.randint(TOKENS // 2, TOKENS + 1, (BATCH, 1), generator=rng)
        return Batch(words[:, :-1], words[:, 1:], torch.arange(TOKENS) < lengths)

    def forward(self, batch: Batch, moved: Tensor | None, cached: int) -> list[Tensor]:
        if self.kind == "convolutional":
            x = batch.inputs.to(self.head.weight.dtype)
        else:
            x = self.body.get_input_embeddings()(batch.inputs)
        if moved is not None:
            x = (x.double() * moved[: x.numel()].view_as(x)).to(x.dtype)
        if self.kind == "convolutional":
            out = self.body(x, output_hidden_states=True)
            return [*out.hidden_states, self.head(out.pooler_output.flatten(1))[:, None]]
        layers = self.layers(x, batch.valid, cached)
        return [*layers, F.linear(layers[-1], self.body.get_input_embeddings().weight)]

    def layers(self, x: Tensor, valid: Tensor, cached: int) -> list[Tensor]:
        """The last `cached` tokens go through the model one by one, with a KV cache."""
        ends = range(x.shape[1] - cached, x.shape[1] + 1)
        pieces, cache = [], None
        for first, end in zip([0, *ends], ends, strict=False):
            out = self.body(
                inputs_embeds=x[:, first:end],
                attention_mask=valid[:, :end].long(),
                output_hidden_states=True,
                past_key_values=cache,
                use_cache=cached > 0,
            )
            pieces.append(out.hidden_states[1:])
            cache = out.past_key_values if cached else None
        return [torch.cat(layer, 1) for layer in zip(*pieces, strict=True)]


def load(name: str) -> Network:
    kind, source, depth = NAMES[name]
    torch.manual_seed(0)
    config: Any = transformers.AutoConfig.from_pretrained(source)
    if kind == "convolutional":
        config.depths, config.hidden_sizes = config.depths[:depth], config.hidden_sizes[:depth]
    else:
        config.num_hidden_layers = depth
    body = transformers.AutoModel.from_pretrained(source, config=config, dtype=torch.float32)
    if kind == "convolutional":
        return Network(kind, body, torch.empty(0)).eval()
    tokenizer: Any = transformers.AutoTokenizer.from_pretrained(source)
    ids = tokenizer(" ".join(" ".join(topics.values()).split()[:20000]))["input_ids"]
    place = {word: i for i, (word, _) in enumerate(Counter(ids).most_common(VOCABULARY))}
    table = body.get_input_embeddings().weight[list(place)].detach()
    body.set_input_embeddings(nn.Embedding.from_pretrained(table, freeze=False))
    body.pooler = None
    return Network(kind, body, torch.tensor([place[i] for i in ids if i in place])).eval()


def accumulate_products_in_f32() -> torch.library.Library:
    """Products of 16-bit floats are summed in f32 and rounded once, as accelerators do it.

    PyTorch's own kernels for a CPU without such instructions are tens of times slower.
    """

    def widened(operation: Any) -> Any:
        def kernel(*tensors: Tensor, **scalars: float) -> Tensor:
            wide = torch.promote_types(tensors[0].dtype, torch.float32)
            out = torch.empty(0, dtype=wide)
            with torch.no_grad():
                operation(*(each.to(wide) for each in tensors), **scalars, out=out)
            return out.to(tensors[0].dtype)

        return kernel

    def convolve(self: nn.Conv2d, x: Tensor) -> Tensor:
        narrows = torch.is_autocast_enabled("cpu") and x.dtype != torch.float64
        dtype = torch.bfloat16 if narrows else x.dtype
        wide = torch.promote_types(dtype, torch.float32)
        with torch.autocast("cpu", enabled=False):
            x, weight = x.to(dtype).to(wide), self.weight.to(dtype).to(wide)
            return self._conv_forward(x, weight, None).to(dtype)

    nn.Conv2d.forward = convolve  # type: ignore[method-assign,assignment]
    library = torch.library.Library("aten", "IMPL")
    for name in ("mm", "addmm", "bmm"):
        library.impl(name, widened(getattr(torch, name)), "CPU")
    return library
