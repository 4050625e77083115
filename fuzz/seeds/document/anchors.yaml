a: &x [1, {B c: "\u00e9", d: ~}]
e: *x
f: >-
  two
  lines
