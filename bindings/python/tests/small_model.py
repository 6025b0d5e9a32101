"""A small transformer and a batch for it, with ways to run it rightly and wrongly."""

import torch
import torch.nn.functional as F
from torch import nn

WIDTH, WORDS = 16, 32
_rng = torch.Generator().manual_seed(1)
TOKENS = torch.randint(WORDS, (4, 6), generator=_rng)
VALID = torch.arange(6) < torch.tensor([[6], [4], [5], [6]])


class Attention(nn.Module):
    fused = False

    def __init__(self):
        super().__init__()
        self.query, self.key, self.value = (nn.Linear(WIDTH, WIDTH) for _ in range(3))

    def forward(self, x):
        q, k, v = self.query(x), self.key(x), self.value(x)
        if self.fused:
            return F.scaled_dot_product_attention(q, k, v)
        return (q @ k.mT / WIDTH**0.5).float().softmax(-1).to(v.dtype) @ v


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm, self.attention = nn.LayerNorm(WIDTH), Attention()
        self.up, self.act, self.down = nn.Linear(WIDTH, 32), nn.GELU(), nn.Linear(32, WIDTH)

    def forward(self, x):
        x = x + self.attention(self.norm(x))
        return x + self.down(self.act(self.up(x)))


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(WORDS, WIDTH)
        self.blocks = nn.Sequential(Block(), Block())
        self.head = nn.Linear(WIDTH, WORDS)

    def forward(self, tokens):
        return self.head(self.blocks(self.embed(tokens)))


def make(dtype=torch.bfloat16):
    return Model().to(dtype)


def loss_of(model, tokens=TOKENS):
    return F.cross_entropy(model(tokens).float().flatten(0, 1), tokens.roll(1, 1).flatten())


def step(model):
    loss = loss_of(model)
    loss.backward()
    return {"loss": loss, "model": model}


def baseline():
    return step(make())


def fuse(model):
    for block in model.blocks:
        block.attention.fused = True
    return model


class DoubledGradient(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return x.clone()

    @staticmethod
    def backward(ctx, grad):
        return grad * 2


def break_backward(module):
    forward = module.forward
    module.forward = lambda x: forward(DoubledGradient.apply(x))
