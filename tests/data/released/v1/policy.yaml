# Every key and rule of format version 1. Each entry judges the tensor of its own name.
version: 1
align:
  rename: {module.: ""}
  include: "*"
  exclude: [left_out]
  join: {joined: 0}
  transpose: turned
  trim: padded
  reshape: flat
rules:
  - match: [joined, turned, padded, flat]
    bitwise: {}
  - match: fixed
    fixed: {atol: 1e-5, rtol: 1%, outliers: 0.25, equal_nan: true}
  - match: ulp
    ulp: {max: 3}
    cast: true
    replicas: each
  - match: norm
    test: "*"
    norm: {bound: 0.125}
  - match: depth
    norm: {k: 4, growth: 2, layers: 3, layer: 1, dtype: bf16}
  - match: reduction
    reduction: {terms: 8, accumulator: f32, magnitude: 2}
  - match: calibrated
    calibrated: {compute: f32, false_alarms: 1%, margin: 2}
  - match: ignore
    ignore: {reason: it holds a clock}
overrides:
  - when:
      arch: "x86*"
      cpu: "*epyc*"
      isa: [scalar, avx2]
      blas: "*zen*"
      compiler: "gcc*"
      threads: 2
      ranks: ">=2, <64"
      dp: 2
      tp: "!=1"
      pp: 2
      cp: 2
      ep: 2
      gpu: "*A6000*"
      sm: sm_86
      driver: ">=550"
      cuda: "<=12"
      nccl: ">2.9"
      tf32: "on"
      accelerator: none
    match: override
    norm: {bound: 0.25}
    reason: ring all-reduce over PCIe
    evidence: 0.1 in three runs
    expires: 2999-01-01
  - when: {gpu: "*"}
    match: norm
    norm: {bound: 0.5}
    reason: an old driver
    expires: 2020-01-01
