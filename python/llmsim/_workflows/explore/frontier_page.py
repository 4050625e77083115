"""The frontier's form, and what its clicks, uploads and downloads do."""

import base64
from collections.abc import Sequence
from functools import partial
from typing import Any

import panel as pn

from llmsim._base.errors import InputError
from llmsim._commands.asking import InfeasibleError
from llmsim._workflows.explore import controls
from llmsim._workflows.explore.components import Picker
from llmsim._workflows.explore.desk import Desk, heard
from llmsim._workflows.explore.fields import frontier_options, items
from llmsim._workflows.explore.frontier_view import FrontierView
from llmsim._workflows.explore.live import Contents, LivePage, Step, notice
from llmsim._workflows.explore.question import BANDWIDTH, CHANGED, MOST_SYSTEMS, POINT, PRICE
from llmsim._workflows.explore.uploads import too_large

_FIRST_QUESTION = {
    "model": "deepseek-r1",
    "system": "h200-sxm,b200-sxm,gb200-nvl72",
    "isl": "8k",
    "osl": "1k",
    "gpus": "72",
    "max_ttft": "5s",
    CHANGED: "h200-sxm",
}
# By key, a slider's name, its stops, and what holds if it is left empty.
_WORKLOAD = {
    "isl": (
        "Input tokens",
        "128 256 384 512 768 1k 1536 2k 3k 4k 6k 8k 12k 16k 24k 32k 48k 64k 96k 128k",
        "",
    ),
    "osl": ("Output tokens", "16 32 48 64 96 128 192 256 384 512 768 1k 1536 2k 3k 4k 8k 16k", ""),
}
_LIMITS = {
    "gpus": ("GPUs, at most", "1 2 4 8 16 24 32 48 64 72 96 128 144 256", "default"),
    "max_ttft": (
        "First token within",
        "100ms 200ms 300ms 500ms 1s 2s 3s 5s 10s 20s 30s 60s",
        "default",
    ),
    "min_tok_s_per_user": (
        "Tokens/s per user, at least",
        "0 10 20 30 40 50 60 75 100 150 200",
        "any",
    ),
}
_SETTINGS = {
    BANDWIDTH: ("Memory bandwidth", " ".join(f"{n / 2:g}TB/s" for n in range(1, 41)), "its own"),
    PRICE: ("Dollars a GPU-hour", " ".join(f"{n / 4:g}" for n in range(1, 41)), "its own"),
}
_PER = {"GPU": "", "dollar": "dollar", "megawatt": "megawatt"}
_WEIGHTS = {"as released": ""} | {name: name for name in ("bf16", "fp8", "nvfp4", "mxfp4", "int4")}
_PLACED = ("model", "system", "weights", "per", *_WORKLOAD, *_LIMITS)


class FrontierPage(LivePage):
    """Several systems' frontiers for one model and one workload."""

    path = "/"
    texts = ("verdict", "advice", "recipe", "point", "files_note", "memory", "terms")
    charts = ("chart", "steps")

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, _FIRST_QUESTION, [*frontier_options(), *_SETTINGS, CHANGED, POINT])
        self._view = FrontierView(desk)
        self._model = self.form.select("model", "Model", self._models())
        self._changed = self.form.select(CHANGED, "", self._changeable())
        self.places["chart"].param.watch(self._click, "clicked")
        self._files = self._downloader()
        self.template = self.assemble(form=self._widgets(), files=self._files)

    def steps(self) -> Sequence[Step]:
        return self._view.curves, self._view.point, self._view.datasheet, self._view.advice

    def change(self, key: str, text: str) -> None:
        self.fields.pop(POINT, None)  # Another question has other points.
        super().change(key, text)
        if key == "system":
            self._changed.options = self._changeable()

    def show(self, contents: Contents) -> None:
        for path in _SETTINGS.keys() & contents.keys():
            self.form.show_usual(path, str(contents[path]))
        if "point" in contents:
            self._files.visible = bool(contents["point"])
        super().show({name: each for name, each in contents.items() if name not in _SETTINGS})

    def _widgets(self) -> Any:
        form, options = self.form, frontier_options()
        picker = Picker(margin=0)
        picker.param.watch(self._upload, "files")

        def sliders(table: dict[str, tuple[str, str, str]]) -> list[Any]:
            hints = {key: options[key].help if key in options else f"--set {key}" for key in table}
            return [
                form.slider(key, name, stops.split(), usual, hints[key])
                for key, (name, stops, usual) in table.items()
            ]

        return controls.column(
            self._model,
            picker,
            form.several("system", "Systems", options["system"].choices, MOST_SYSTEMS),
            pn.Row(
                form.select("weights", "Weights", _WEIGHTS),
                pn.Spacer(width=10),
                form.select("per", "Throughput per", _PER),
                sizing_mode="stretch_width",
            ),
            controls.heading("Workload"),
            *sliders(_WORKLOAD),
            controls.heading("Limits"),
            *sliders(_LIMITS),
            controls.heading("What if"),
            self._changed,
            *sliders(_SETTINGS),
            controls.heading("Any other flag"),
            form.more([option for key, option in options.items() if key not in _PLACED]),
        )

    def _models(self) -> dict[str, str]:
        key = self.fields.get("model", "")
        upload = self.desk.uploads.get(key)
        own = {f"{upload.name} (uploaded)": key} if upload else {}
        return own | {name: name for name in frontier_options()["model"].choices}

    def _changeable(self) -> dict[str, str]:
        systems = items(self.fields.get("system", ""))
        return {f"a copy of {name} had": name for name in systems} | {"every system had": ""}

    def _click(self, event: Any) -> None:
        if event.new is not None:
            self.change(POINT, str(event.new))
            event.obj.clicked = None

    def _upload(self, event: Any) -> None:
        if not event.new:
            return
        try:
            if None in event.new.values():
                raise InputError(too_large(", ".join(event.new)))
            files = {name: base64.b64decode(text) for name, text in event.new.items()}
            self.change("model", self.desk.uploads.add(files))
            self._model.param.update(options=self._models(), value=self.fields["model"])
        except ValueError as error:
            self.show({"message": notice("error", [str(error)])})
        event.obj.files = {}

    def _downloader(self) -> Any:
        look = controls.look("target") | {"margin": (0, 10, 0, 0)}
        target = pn.widgets.Select(options=["shell", "slurm", "kubernetes"], **look)

        def pack(fields: dict[str, str], kind: str) -> tuple[bytes, list[str]]:
            with heard() as warnings:
                return self._view.deployment(fields, kind), warnings

        async def download(_: object) -> None:
            work = partial(pack, dict(self.fields), target.value)
            try:
                content, warnings = await self.desk.do(work)
            except (InputError, InfeasibleError) as error:
                self.show({"files_note": notice("error", [str(error)])})
            else:
                self.show({"files_note": notice("warning", warnings)})
                self.tab.save("deployment.zip", content)

        look = controls.look("download") | {"margin": 0, "sizing_mode": None, "width": 210}
        button = pn.widgets.Button(label="Download deployment files", on_click=download, **look)
        return pn.Row(target, button, sizing_mode="stretch_width", visible=False)
