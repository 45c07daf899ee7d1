"""One drawing of a view: its HTML, and what each control in it does."""

import json
import time
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

if TYPE_CHECKING:
    from w2vlab.ui.session import Session

_current: ContextVar["Frame"] = ContextVar("frame")


@dataclass
class Frame:
    session: "Session"
    plots: Any  # The view's `Plots`.
    drawn_at: float = field(default_factory=time.monotonic)
    regions: dict[str, str] = field(default_factory=dict)
    handlers: dict[str, Callable[[Any], object] | None] = field(default_factory=dict)

    def draw(self, regions: dict[str, Callable[[], str]]) -> "Frame":
        token = _current.set(self)
        try:
            self.regions = {name: str(draw()) for name, draw in regions.items()}
        finally:
            _current.reset(token)
        return self


def current() -> Frame:
    return _current.get()


def acts(key: str, handler: Callable[[Any], object] | None, value: Any = None) -> Markup:
    """The attributes that tie an element to its handler. A key names one thing for good."""
    current().handlers[key] = handler
    return Markup(' data-key="{}" data-value="{}"').format(key, json.dumps(value))
