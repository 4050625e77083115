version: 1
name: stored-study
title: Stored study
notes: [Nothing here was published]
runs:
  short:
    scenario: ./training.yaml
    case_ids: [none]
    samples: 6400
    eval_time: 2 min
    scaling_factor: 1.5
    tflop_per_sample: 200
  long: {scenario: ./training.yaml, samples: 12800, eval_time: 4 min, scaling_factor: 1.5}
rows:
  - {id: price, title: At half the price, published_under: 3, per: dollar, of: ./serving.yaml, over: ./serving-dearer.yaml}
  - {id: minutes, title: Time, published: 10, measure: minutes, of: short}
  - {id: tflops, title: Rate, measure: tflops, of: short}
  - {id: speedup, title: Half the work, measure: speedup, of: short, over: long}
  - {id: per-dollar, title: Half the cost, measure: speedup_per_dollar, of: short, over: long}
