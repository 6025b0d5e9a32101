version: 1
rules:
  - match: "*"
    norm: {bound: 1e-5}
  - match: "*.attn.k.bias.grad"
    ignore: {}
    reason: mathematically zero, so it holds only rounding noise
