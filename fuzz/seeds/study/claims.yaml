version: 1
title: My claims
notes: [A note]
projection: {engine: roofline}
ladder: [rack]
rows:
  - {id: rack, title: Rack, per: dollar, published: 5, of: keynote-gb200, over: {extends: keynote-h200, tp: 16}}
tables:
  - {id: t, title: Table, scenario: keynote-h200, sides: [{id: a, title: A}, {id: b, title: B, tp: 8}]}
