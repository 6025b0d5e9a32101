# Every key and rule that the second release added. Each entry judges the tensor of its own name.
version: 1
align:
  permute: {turned: [1, 0]}
files:
  - match: restart.dat
    records: [{count: i32}, {turned: f32 3x2}]
    steps: [{floor: f64, signs: f64 2}]
    endian: big
    marker: 8
  - match: "*.raw"
    arrays: {masked: f32 2x2}
    steps: {logits: f32 3, stated: f32 3, override: f32}
    order: F
rules:
  - match: count
    fixed: {atol: 1}
    integers: true
  - match: turned
    bitwise: {}
  - match: floor
    norm: {bound: 1e-3, floor: 1e-9}
  - match: signs
    ulp: {max: 1}
    up_to_sign: rows
  - match: masked
    fixed: {atol: 0.25}
    mask: [-9999, nan]
  - match: logits
    logits: {dtype: bf16}
  - match: stated
    logits: {kl: 0.125}
overrides:
  - when: {facts: {build: fast}}
    match: override
    norm: {bound: 0.25}
    reason: contraction
