"""Settings of which some are left open until a run begins."""

from collections.abc import Mapping
from typing import Any

import param

from w2vlab.training.presets import SIZED_SETTINGS
from w2vlab.training.settings import Settings, applies

SHAPE_SETTINGS = ("vector_size", "subwords", "min_n", "max_n", "bucket")
# What each attribute shows while it is open, until a run has chosen.
_UNCHOSEN = dict.fromkeys(SIZED_SETTINGS) | {x: Settings.param[x].default for x in SHAPE_SETTINGS}


class OpenSettings(Settings):
    """None leaves a setting open, and `to_dict` gives None for it, so a copy leaves it open too.

    The `SIZED_SETTINGS` then follow the corpus. The `SHAPE_SETTINGS` follow the initial vectors,
    and have their defaults where there are none.
    """

    def __init__(self, **settings: Any) -> None:
        self._open: frozenset[str] = frozenset()
        super().__init__(**dict.fromkeys(_UNCHOSEN) | settings)

    def __setattr__(self, name: str, value: Any) -> None:
        if value is None and name in _UNCHOSEN:
            self._open |= {name}
            self._show_chosen({name: _UNCHOSEN[name]})
        else:
            super().__setattr__(name, value)
            if name in _UNCHOSEN:
                self._open -= {name}

    def to_dict(self) -> dict[str, Any]:
        """The settings, with None for each that is open."""
        return super().to_dict() | dict.fromkeys(self._open)

    def applies(self, name: str) -> bool:
        return applies(name, super().to_dict())

    def _filled(self, offered: Mapping[str, Any]) -> dict[str, Any]:
        """All settings, where the open ones take what is offered."""
        return super().to_dict() | {x: offered.get(x, _UNCHOSEN[x]) for x in self._open}

    def _adopt(self, chosen: Mapping[str, Any]) -> None:
        """Show what a run chose."""
        self._show_chosen({name: chosen[name] for name in self._open})

    def _show_chosen(self, values: Mapping[str, Any]) -> None:
        """Set attributes without closing their settings."""
        for name, value in values.items():
            self.param[name].allow_None = True
            param.Parameterized.__setattr__(self, name, value)

    def _stated(self) -> str:
        """The settings that were set or are unusual, and then those that follow the corpus."""
        own = [
            f"{name}={value!r}"
            for name, value in self.to_dict().items()
            if value is not None and (name in _UNCHOSEN or value != Settings.param[name].default)
        ]
        shown = {name: getattr(self, name) for name in SIZED_SETTINGS if name in self._open}
        sized = [name if value is None else f"{name}={value!r}" for name, value in shown.items()]
        follow = f"{', '.join(sized)} follow{'s' * (len(sized) == 1)} the corpus" * bool(sized)
        return "; ".join(filter(None, [", ".join(own), follow]))
