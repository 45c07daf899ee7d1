"""The `w2vlab` command. Each command's module is imported only when it runs."""

import importlib
import sys
import warnings
from collections.abc import Sequence
from importlib.metadata import version

from cyclopts import App, CycloptsError, Parameter

from w2vlab.errors import InputError

_COMMANDS = {
    "serve": "serving",
    "inspect": "training",
    "train": "training",
    "resume": "training",
    "runs": "training",
    "evaluate": "scoring",
    "finetune": "scoring",
    "similar": "querying",
    "analogy": "querying",
    "export": "querying",
    "report": "reporting",
    "sweep": "sweeping",
    "reproduce": "sweeping",
}
_BAD_INPUT, _INTERRUPTED = 2, 130


def _app(first_word: str) -> App:
    app = App(
        name="w2vlab",
        help="A word2vec laboratory: train, score, probe and fine-tune word vectors.",
        help_format="plaintext",
        version=lambda: version("w2vlab"),
        default_parameter=Parameter(negative=()),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    for position, command in enumerate([first_word] if first_word in _COMMANDS else _COMMANDS):
        module = importlib.import_module(f"w2vlab.cli.{_COMMANDS[command]}")
        app.command(getattr(module, command), sort_key=position)
    return app


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: print(message, file=sys.stderr)
        try:
            app = _app(arguments[0] if arguments else "")
            app(arguments, print_error=False, exit_on_error=False)
        except (InputError, CycloptsError) as error:
            print(error, file=sys.stderr)
            return _BAD_INPUT
        except KeyboardInterrupt:
            return _INTERRUPTED
    return 0
