"""Which of these deployments would gain from memory at 12 TB/s?"""

from pathlib import Path

import pandas

import llmsim

cases = pandas.read_csv(Path(__file__).with_suffix(".csv"))
today = llmsim.predict(cases).to_pandas()
faster = llmsim.predict(cases, set={"gpu.hbm_bandwidth": "12 TB/s"}).to_pandas()

table = today[["case_id", "low_tpot_ms", "predicted_tpot_ms", "high_tpot_ms"]].assign(
    faster_hbm_tpot_ms=faster.predicted_tpot_ms,
    speedup=today.predicted_tpot_ms / faster.predicted_tpot_ms,
)
print(table.round(2).to_string(index=False))
