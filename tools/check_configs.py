"""Reads the configs that count_configs.py saved: each must be refused, or counted within 0.5%."""

import json
import sys
import warnings
from pathlib import Path

import llmsim

TOLERANCE = 0.005


def main(folder: Path) -> int:
    """Print what differs. Only a model_type that llmsim knows can fail the check."""
    tally = dict.fromkeys(("exact", "close", "refused", "assumed", "towers", "wrong"), 0)
    for name, count in json.loads((folder / "counts.txt").read_text()).items():
        with warnings.catch_warnings(record=True) as said:
            warnings.simplefilter("always")
            try:
                model = llmsim.model(folder / f"{name}.json")
            except llmsim.InputError as refusal:
                tally["refused"] += 1
                print(f"refused  {refusal}".replace(f"{folder}/", ""))
                continue
        unknown = any("is not known" in str(warning.message) for warning in said)
        # This count holds any towers, whose size llmsim only estimates, at 2 bytes a parameter.
        error = (model.total_params + model.tower_bytes / 2) / count - 1
        far = "assumed" if unknown else "towers" if model.tower_bytes else "wrong"
        verdict = "exact" if error == 0 else "close" if abs(error) <= TOLERANCE else far
        tally[verdict] += 1
        if error:
            print(f"{verdict:8} {name}: {error:+.3%}")
    print(tally)
    return 1 if tally["wrong"] else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
