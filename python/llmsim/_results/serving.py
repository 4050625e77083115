"""One run of a serving benchmark, whichever tool made it."""

from dataclasses import dataclass, field

from llmsim._results.documents import Record

# How vLLM's and SGLang's clients begin the name of a backend.
_BACKENDS = {"vllm": "vllm", "sglang": "sglang", "trt": "trtllm", "tensorrt": "trtllm"}


@dataclass
class ServingRun:
    """What a file says of one run. Figures are means, and None where the file has none."""

    line: int
    isl: float
    osl: float
    """Reasoning tokens included."""
    output_tok_s: float
    """Of the whole deployment."""
    ttft_ms: float | None = None
    tpot_ms: float | None = None
    requests: int | None = None
    """Those that completed."""
    failed: int = 0
    concurrency: int | None = None
    """The client's limit on requests in flight."""
    requests_per_s: float | None = None
    """The rate at which the client sent, if finite."""
    load_known: bool = True
    """False if the file does not record how the client was set."""
    label: str = ""
    engine: str = ""
    model: str = ""
    """As the server names it."""
    gpu: str = ""
    """As the driver names it."""
    deployment: dict[str, str] = field(default_factory=dict)
    """What the file shows of the server, under the keywords of `estimate`."""
    notes: list[str] = field(default_factory=list)

    def in_flight(self) -> float | None:
        """The mean number of open requests, by Little's law."""
        if self.ttft_ms is None or not self.osl:
            return None
        latency_s = (self.ttft_ms + (self.tpot_ms or 0) * (self.osl - 1)) / 1000
        return latency_s * self.output_tok_s / self.osl


def run_from_totals(record: Record) -> ServingRun:
    """Reads the keys that vLLM's and SGLang's clients share.

    Lengths come from the totals: the nominal ones are upper bounds that a run may fall far below.
    """
    completed = round(record.number("completed"))
    backend = record.text("backend") or record.text("endpoint_type")
    return ServingRun(
        line=record.line,
        isl=record.number("total_input_tokens") / max(completed, 1),
        osl=record.number("total_output_tokens") / max(completed, 1),
        output_tok_s=record.number("output_throughput"),
        ttft_ms=record.optional("mean_ttft_ms") if completed else None,
        tpot_ms=record.optional("mean_tpot_ms") if completed else None,
        requests=completed,
        concurrency=record.count("max_concurrency"),
        requests_per_s=record.rate("request_rate"),
        load_known=record.has("request_rate"),
        engine=next((ours for word, ours in _BACKENDS.items() if backend.startswith(word)), ""),
    )
