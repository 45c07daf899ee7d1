"""The `w2vlab` command. Each command's module is imported only when it runs."""

import atexit
import gc
import importlib
import re
import sys
import warnings
from collections.abc import Sequence
from importlib.metadata import version

from cyclopts import App, CycloptsError, Parameter

from w2vlab.cli.output import warn
from w2vlab.cli.startup import importing
from w2vlab.errors import InputError

# Each command's module, and its line in `w2vlab --help`.
_COMMANDS = {
    "serve": ("serving", "Serve the dashboard."),
    "inspect": ("training", "Report on a corpus before training."),
    "train": ("training", "Train word vectors into a run folder."),
    "resume": ("training", "Finish a run that was stopped or killed."),
    "runs": ("training", "List the runs that the dashboard shows."),
    "evaluate": ("scoring", "Score vectors on analogies and on word similarity."),
    "finetune": ("scoring", "Fine-tune vectors on analogies."),
    "similar": ("querying", "List a word's nearest neighbours."),
    "analogy": ("querying", 'Answer "A is to B as C is to ?".'),
    "embed": ("embedding", "Turn each text of a file into a vector."),
    "export": ("querying", "Write vectors in another format."),
    "report": ("reporting", "Write a run's report as one web page."),
    "sweep": ("sweeping", "Train each combination of some settings."),
    "reproduce": ("sweeping", "Run the paper's study."),
}
_REFUSED, _BAD_INPUT, _INTERRUPTED = 1, 2, 130
_LOADING = ImportError, OSError
# How an address-space limit shows when a thread starts, a library loads or a file is mapped.
_NO_MEMORY = re.compile(
    r"^RuntimeError: can't start new thread"
    r"|^SystemError: .*_find_and_load.* returned NULL"
    r"|^(ImportError|OSError): .*(failed to map segment|cannot map zero-fill|annot allocate memory)"
)


def _app(chosen: str) -> App:
    app = App(
        name="w2vlab",
        help="A word2vec laboratory: train, score, probe and fine-tune word vectors.",
        help_format="plaintext",
        version=lambda: version("w2vlab"),
        default_parameter=Parameter(negative=()),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    for position, (command, (home, summary)) in enumerate(_COMMANDS.items()):
        if command == chosen:
            with importing():
                module = importlib.import_module(f"w2vlab.cli.{home}")
            app.command(getattr(module, command))
        elif chosen not in _COMMANDS:
            app.command(App(name=command, help=summary, sort_key=position))
    return app


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line, by default this process's. Returns the exit status."""
    arguments = sys.argv[1:] if arguments is None else arguments
    atexit.register(gc.freeze)  # The last collection would only delay the exit.
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: warn(message)
        try:
            app = _app(next((word for word in arguments if not word.startswith("-")), ""))
            app(arguments, print_error=False, exit_on_error=False)
        except (InputError, CycloptsError) as error:
            warn(error)
            return _BAD_INPUT
        except KeyboardInterrupt:
            return _INTERRUPTED
        except Exception as error:
            if (refusal := _refusal(error)) is None:
                raise
            warn(refusal)
            return _REFUSED
    return 0


def _refusal(error: BaseException | None) -> str | None:
    """What the system would not give, as a message. None for a bug, which keeps its traceback."""
    while error is not None:  # Libraries wrap these in errors of their own.
        if isinstance(error, MemoryError) or _NO_MEMORY.search(f"{type(error).__name__}: {error}"):
            return (
                f"Out of memory or threads: {str(error).strip() or 'an allocation failed'}. Use "
                "fewer words, dimensions or workers, or raise this process's limits (ulimit)."
            )
        if isinstance(error, OSError) and error.strerror:
            where = f": {error.filename}" if error.filename else ""
            return f"The system refused to go on. {error.strerror}{where}."
        error = error.__cause__ or (error.__context__ if isinstance(error, _LOADING) else None)
    return None
