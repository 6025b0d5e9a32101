version: 1
rules:
  - bitwise: {}
