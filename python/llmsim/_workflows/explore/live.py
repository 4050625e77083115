"""A page whose answer follows its fields."""

import asyncio
import logging
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar, TypeAlias

import panel as pn

from llmsim._base.errors import InputError
from llmsim._base.keywords import Progress
from llmsim._commands.asking import InfeasibleError
from llmsim._core import __version__
from llmsim._views.markup import render
from llmsim._views.page import Part
from llmsim._workflows.explore.components import STYLE, Chart, Drawing, Tab
from llmsim._workflows.explore.controls import Form
from llmsim._workflows.explore.desk import Desk, heard
from llmsim._workflows.explore.fields import Fields, query
from llmsim._workflows.explore.recipe import Recipe

Contents: TypeAlias = Mapping[str, str | Drawing]
"""By the name of a place on the page, its HTML or its chart."""
Step: TypeAlias = Callable[[Fields, Progress], Contents]
"""Work for the desk."""

_MOST_SECONDS = 60
_GRACE_S = 0.3  # A first step this quick is shown though a slider has moved on.
_PAUSE_S = 0.2  # The later steps wait for a slider to rest.


class _OutdatedError(Exception):
    """Nobody waits for this answer any more."""


class LivePage:
    """One browser's tab. A view gives its form, its places and the steps that fill them."""

    path: ClassVar[str]
    texts: ClassVar[Sequence[str]]
    charts: ClassVar[Sequence[str]]

    def __init__(self, desk: Desk, usual: Fields, known: Sequence[str]) -> None:
        given = {
            key: ",".join(each.decode(errors="replace") for each in values).strip()
            for key, values in pn.state.session_args.items()
        }
        self.desk = desk
        self.fields = {key: text for key, text in (given or usual).items() if key in known and text}
        self.form = Form(self.fields, self.change)
        self.places = {name: Chart(sizing_mode="stretch_width", margin=0) for name in self.charts}
        self.places |= {name: _pane() for name in ("message", *self.texts)}
        self.tab = Tab(query=query(self.fields), margin=0)
        self._version, self._following = 0, False
        unknown = ", ".join(f"{key!r:.60}" for key in given if key not in known)
        self._unknown = unknown and f"The address has a key that this page does not know: {unknown}"

    def steps(self) -> Sequence[Step]:
        """The first gives what must follow a slider."""
        raise NotImplementedError

    def show(self, contents: Contents) -> None:
        """Fill some places."""
        for name, content in contents.items():
            if name in self.charts:
                self.places[name].drawing = content.text() if isinstance(content, Drawing) else ""
            else:
                self.places[name].object = content

    def change(self, key: str, text: str) -> None:
        """Set a field, or with no text remove it, and ask again."""
        self.fields[key] = text
        if not text:
            del self.fields[key]
        self._version += 1
        self._unknown = ""
        pn.state.execute(self._follow)

    def assemble(self, **widgets: Any) -> Any:
        """The page, whose template has a place for each of these too."""
        pn.extension("vega")  # Which Panel serves itself.
        pn.state.onload(self._follow)
        text = render("explore.html", path=self.path, version=__version__, style=STYLE)
        return pn.Template(text, items=self.places | widgets | {"tab": self.tab})

    async def _follow(self) -> None:
        if self._following:
            return
        self._following = True
        try:
            answered = None
            while answered != self._version:
                answered = self._version
                await self._answer(answered)
        finally:
            self._following = False

    async def _answer(self, version: int) -> None:
        fields = dict(self.fields)
        self.tab.param.update(query=query(fields), done="0")
        try:
            if self._unknown:  # It might have changed the answer.
                raise InputError(f"{self._unknown}. Reload to go on without it.")
            for n, step in enumerate(self.steps()):
                if n == 1:
                    await self._rest(version)
                work = partial(self._work, step, fields, version, n == 0)
                contents = await self.desk.do(work)
                with pn.io.hold():
                    self.show(contents)
                    self.tab.done = str(n + 1)
        except _OutdatedError:
            return
        except (InputError, InfeasibleError) as error:
            self._refuse(str(error))
        except Exception as error:  # The page lives on, and the terminal has the traceback.
            logging.getLogger(__name__).exception("%s%s", self.path, query(fields))
            self._refuse(f"llmsim failed: {error!r}")
        self.tab.done = "all"

    async def _rest(self, version: int) -> None:
        until = time.monotonic() + _PAUSE_S
        while version == self._version and time.monotonic() < until:
            await asyncio.sleep(0.005)

    def _work(self, step: Step, fields: Fields, version: int, first: bool) -> Contents:
        started = time.monotonic()

        def progress(_: float) -> None:
            spent = time.monotonic() - started
            if self.desk.closed or (version != self._version and spent >= _GRACE_S * first):
                raise _OutdatedError
            if spent > _MOST_SECONDS:
                raise InputError(
                    f"this takes over {_MOST_SECONDS} s; ask with fewer GPUs or systems"
                )

        progress(0)
        with heard() as warnings:
            contents = step(fields, progress)
        return {**contents, "message": notice("warning", warnings)} if first else contents

    def _refuse(self, message: str) -> None:
        """No figure of an earlier question may stand beside this one's fields."""
        self.show(
            dict.fromkeys(self.places, "") | {"message": notice("error", message.split("\n"))}
        )


def html(*parts: Part) -> str:
    """As a report's page shows them."""
    return render("parts.html", parts=parts)


def recipe_html(title: str, recipe: Recipe, remark: str = "") -> str:
    """The command and the Python."""
    return render("explore_recipe.html", title=title, recipe=recipe, remark=remark)


def notice(kind: str, lines: Sequence[str]) -> str:
    """Lines as an `error` or a `warning`."""
    return render("explore_notice.html", kind=kind, lines=lines) if lines else ""


def _pane() -> Any:
    return pn.pane.HTML(
        "", disable_math=True, stylesheets=[STYLE], sizing_mode="stretch_width", margin=0
    )
