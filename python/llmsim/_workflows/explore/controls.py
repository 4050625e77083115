"""A form's widgets. Each shows the text of one field, and tells of its changes."""

import re
from collections.abc import Callable, Mapping, Sequence
from html import escape
from typing import Any

import panel as pn

from llmsim._base.keywords import as_flag
from llmsim._views.markup import render
from llmsim._workflows.explore.fields import LONGEST_TEXT, Fields, Option, items

_LOOK: dict[str, Any] = {
    "stylesheets": [render("explore_form.css")],
    "sizing_mode": "stretch_width",
    "margin": (3, 0),
}
_BOX: dict[str, Any] = {"sizing_mode": "stretch_width", "margin": 0}
_SCALES = {"k": 1024, "ms": 1e-3, "us": 1e-6, "gb/s": 1e-3}


class Form:
    """Makes the widgets of a page's fields."""

    def __init__(self, fields: Fields, change: Callable[[str, str], object]) -> None:
        self._fields = fields
        self._change = change
        self._usual: dict[str, Callable[[str], None]] = {}

    def select(self, key: str, label: str, choices: Mapping[str, str]) -> Any:
        """`choices` gives the text for each name. What the address has is among them."""
        text = self._fields.get(key, "")
        choices = {**choices, **({} if text in choices.values() else {text: text})}
        widget = pn.widgets.Select(label=label, options=choices, value=text, **look(key))
        return self._watched(widget, key)

    def several(self, key: str, label: str, choices: Sequence[str], most: int) -> Any:
        """For some of a list."""
        chosen = [each for each in items(self._fields.get(key, "")) if each in choices]
        widget = pn.widgets.MultiChoice(
            label=label, options=list(choices), value=chosen, max_items=most, **look(key)
        )
        widget.param.watch(lambda event: self._change(key, ",".join(event.new)), "value")
        return widget

    def option(self, option: Option) -> Any:
        """For any row of the table of options."""
        label = as_flag(option.key)
        if option.choices:
            choices = {"default": ""} | {name: name for name in option.choices}
            return pn.Column(self.select(option.key, label, choices), note(option.help), **_BOX)
        example = option.metavar + ", ..." * option.several
        widget = self._text(option.key, label=label, placeholder=example)
        return pn.Column(widget, note(option.help), **_BOX)

    def slider(self, key: str, label: str, stops: Sequence[str], usual: str, hint: str) -> Any:
        """A handle that moves among the stops, and a box for any other value, or for none."""
        box = self._text(key, placeholder=usual, width=84, sizing_mode=None, margin=0)
        handle = pn.widgets.IntSlider(
            end=len(stops) - 1, show_value=False, tooltips=False, **look(f"{key}-slider")
        )

        placing = False

        def place(*_: object) -> None:
            nonlocal placing
            placing = True
            handle.value = _nearest(stops, box.value or box.placeholder)
            placing = False

        def drag(event: Any) -> None:
            if not placing:
                box.value = stops[event.new]

        def set_usual(text: str) -> None:
            box.placeholder = text

        place()
        handle.param.watch(drag, "value")
        box.param.watch(place, ["value", "placeholder"])
        self._usual[key] = set_usual
        name = _html(f'<span class="name" title="{escape(hint)}">{escape(label)}</span>', margin=0)
        return pn.Column(pn.Row(name, box, **_BOX), handle, **_BOX | {"margin": (4, 0, 0, 0)})

    def show_usual(self, key: str, text: str) -> None:
        """Say what an empty slider stands for."""
        self._usual[key](text)

    def more(self, options: Sequence[Option]) -> Any:
        """Those that the address has, and a list from which to add the others."""
        shown = {each.key: self.option(each) for each in options if each.key in self._fields}
        groups: dict[str, dict[str, str]] = {"": {"Add an option": ""}}
        for each in options:
            groups.setdefault(each.heading, {})[as_flag(each.key)] = each.key
        adder = pn.widgets.Select(groups=groups, value="", **look("more"))
        column = pn.Column(*shown.values(), adder, **_BOX)

        def add(event: Any) -> None:
            for each in options:
                if each.key == event.new and each.key not in shown:
                    shown[each.key] = self.option(each)
                    column.insert(len(column) - 1, shown[each.key])
            adder.value = ""

        adder.param.watch(add, "value")
        return column

    def _text(self, key: str, **own: Any) -> Any:
        text = self._fields.get(key, "")
        widget = pn.widgets.TextInput(value=text, max_length=LONGEST_TEXT, **look(key) | own)
        return self._watched(widget, key)

    def _watched(self, widget: Any, key: str) -> Any:
        widget.param.watch(lambda event: self._change(key, str(event.new).strip()), "value")
        return widget


def column(*widgets: Any) -> Any:
    """The whole of a form."""
    return pn.Column(*widgets, **_BOX)


def heading(text: str) -> Any:
    """Of a group of fields."""
    return _html(f"<h3>{escape(text)}</h3>")


def note(text: str) -> Any:
    """Small print."""
    return _html(f"<small>{escape(text)}</small>", margin=0)


def _html(text: str, **own: Any) -> Any:
    return pn.pane.HTML(text, disable_math=True, **_LOOK | own)


def look(key: str) -> dict[str, Any]:
    """The keywords that style a widget, and give it a class."""
    return _LOOK | {"css_classes": [re.sub(r"\W", "-", key)]}


def magnitude(text: str) -> float | None:
    """Only to order the stops of one slider, and to place its handle."""
    found = re.fullmatch(r"(\d*\.?\d+) ?(.*)", text.lower())
    return float(found[1]) * _SCALES.get(found[2], 1) if found else None


def _nearest(stops: Sequence[str], text: str) -> int:
    if text in stops:
        return stops.index(text)
    size = magnitude(text) or 0
    return min(range(len(stops)), key=lambda n: abs((magnitude(stops[n]) or 0) - size))
