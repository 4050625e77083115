"""Saves the default config of each language model in transformers, with its parameter count.

`./dev check-configs` runs this with PyTorch and transformers, then compares llmsim's counts.
"""

import json
import sys
from contextlib import suppress
from pathlib import Path

import torch
import transformers
from transformers.models.auto import modeling_auto


def main(folder: Path) -> None:
    """Write TYPE.json for each model that builds from its defaults, and counts.txt."""
    transformers.logging.set_verbosity_error()
    folder.mkdir(parents=True, exist_ok=True)
    counts = {}
    for name in modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES:
        with suppress(Exception):  # Many defaults describe no model.
            config = transformers.AutoConfig.for_model(name).get_text_config()
            with torch.device("meta"):
                model = transformers.AutoModelForCausalLM.from_config(config)
            (folder / f"{name}.json").write_text(config.to_json_string())
            counts[name] = sum(parameter.numel() for parameter in model.parameters())
    (folder / "counts.txt").write_text(json.dumps(counts))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
