"""A field for one word of a vocabulary."""

from collections.abc import Callable
from typing import Any

import panel_material_ui as pmui
import param

from w2vlab.embedding import Vectors

_USUAL_RANK = 200  # Past the function words, and still well trained.


def first_word(vectors: Vectors) -> str:
    """A word to show before the visitor has typed one."""
    return "king" if "king" in vectors else vectors.words[min(_USUAL_RANK, len(vectors) // 4)]


class FreeAutocomplete(pmui.AutocompleteInput):
    """Panel's own clears the text whenever it is not one of the options."""

    value_input = param.String("", readonly=False, constant=False)
    _debounce = 0  # Panel would otherwise wait 50 ms before each answer.

    def _process_param_change(self, params: dict[str, Any]) -> dict[str, Any]:
        free = {name: params[name] for name in ("value", "options") if name in params}
        others = {name: value for name, value in params.items() if name not in free}
        return super()._process_param_change(others) | free

    def _process_property_change(self, props: dict[str, Any]) -> dict[str, Any]:
        free = {"value": props["value"]} if "value" in props else {}
        others = {name: value for name, value in props.items() if name not in ("value", "options")}
        return super()._process_property_change(others) | free

    @param.depends("value", watch=True)
    def _sync_value_input(self) -> None:
        # An empty value from a busy server would undo the keystrokes that came after it.
        if self.value:
            self.value_input = self.value


class WordInput:
    """A field for one word, which offers completions and reports every keystroke."""

    def __init__(
        self, label: str, complete: Callable[[str], list[str]], on_change: Callable[[], None]
    ) -> None:
        self.widget = FreeAutocomplete(
            label=label,
            restrict=False,
            case_sensitive=False,
            min_characters=1,
            size="small",
            sizing_mode="stretch_width",
            min_width=90,
            sx={"& .MuiAutocomplete-clearIndicator": {"display": "none"}},
        )

        def typed(event: Any) -> None:
            # With the last pick left as the value, picking it again would go unnoticed.
            picked = event.new if event.new == self.widget.value else None
            self.widget.param.update(options=complete(event.new or ""), value=picked)
            on_change()

        self.widget.param.watch(typed, "value_input")

    @property
    def word(self) -> str:
        """What is typed now, without spaces around it."""
        return (self.widget.value_input or "").strip()

    def show(self, word: str) -> None:
        """Fill in a word as if it had been typed."""
        self.widget.value_input = word
