"""The `model` command."""

from collections.abc import Iterable
from dataclasses import dataclass

from llmsim import _core
from llmsim._base.errors import InputError
from llmsim._base.files import check_destination, write_file
from llmsim._base.keywords import (
    Count,
    PathLike,
    Settings,
    take_warnings,
    with_ignored_keys,
)
from llmsim._commands.question import read_question


@dataclass(frozen=True)
class Precision:
    """The format of each part of a model. Embeddings, the head, routers and norms are 16-bit."""

    attention: str
    mlp: str
    shared_experts: str
    experts: str
    kv_cache: str
    math: str | None
    """The narrowest arithmetic allowed. None lets each matrix compute in its own format."""


@dataclass(frozen=True)
class ModelSummary:
    """The size of a model."""

    model: str
    layers: int
    total_params: int
    """A tied table counts once."""
    active_params: int
    """The total, less the routed experts that a token skips."""
    weight_bytes: int
    """Scales included."""
    context: int
    tp: int
    kv_bytes_per_sequence: int
    """KV cache and recurrent state, for `context` tokens."""
    kv_bytes_per_sequence_per_gpu: int
    """On the fullest of `tp` ranks."""
    precision: Precision
    source: str | None
    """Where the shape comes from."""
    assumption: str | None
    """What is assumed of a shape that was never published."""
    tower_bytes: int
    """Of vision and audio encoders, which are loaded beside `weight_bytes`."""


def model(
    model: PathLike | None = None,
    *,
    scenario: PathLike | None = None,
    weights: str | None = None,
    dense_weights: str | None = None,
    expert_weights: str | None = None,
    kv_cache: str | None = None,
    math: str | None = None,
    context: Count | None = None,
    tp: Count | None = None,
    set: Settings | None = None,
    ignore_key: str | Iterable[str] | None = None,
    save_scenario: PathLike | None = None,
    save_model: PathLike | None = None,
) -> ModelSummary:
    """Count a model's parameters, its weights' bytes, and the KV cache of one sequence.

    Args:
        model: A catalogue name, a YAML file, a `config.json` or its folder, or a Hub id.
        weights: The format of the matrices that checkpoints usually quantise, such as `"fp8"`.
            `dense_weights`, `expert_weights` and `kv_cache` each set one part, and `math` the
            arithmetic. Whatever is left out follows the checkpoint.
        context: Tokens in the sequence; 1 if left out, as is `tp`.
        tp: GPUs that split attention.
        set: Changes to the model's fields, as in `{"model.vocab": 256000}`.
        ignore_key: Keys of a config that are not understood, and that the figures may leave out.
        save_model: A YAML file for the model, with `set` applied and the checkpoint's formats.
        scenario: One of `scenario_names()` or a path, for the keywords that are left out.
        save_scenario: A YAML file in which to save the question.

    Raises:
        InputError: An argument or a file cannot be used.
    """
    set = with_ignored_keys(set, ignore_key)
    question = read_question("model", locals(), "save_model")
    model_file = None if save_model is None else check_destination(save_model, "--save-model")
    if model_file is not None and model_file.suffix.lower() == ".json":
        raise InputError(f"--save-model: '{model_file}' would hold YAML; end its name in .yaml")
    answer = _core.model(question.given, question.given_settings)
    for path, _ in question.given_settings:
        if not path.startswith(("model.", "scenario.")):
            raise InputError(f"--set {path}: only paths that start with model. change a model")
    text = answer.pop("yaml")
    if model_file is not None:
        write_file(model_file, text.encode(), "--save-model")
    question.save()
    take_warnings(answer)
    answer["precision"] = Precision(**answer["precision"])
    answer["source"] = answer["source"] or None
    answer["assumption"] = answer["assumption"] or None
    return ModelSummary(**answer)
