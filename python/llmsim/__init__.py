"""Predicts how fast, and at what cost, a language model runs on a GPU system.

Each command of the `llmsim` program is a function here, and each flag is a keyword:

    front = llmsim.frontier("deepseek-r1", ["h200-sxm", "gb200-nvl72"], isl="8k", osl="1k")
    front.best(min_tok_s_per_user=50)
"""

import lazy_loader as _lazy_loader

# A module is imported when one of its names is first used, so a command starts without the others.
__getattr__, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)
