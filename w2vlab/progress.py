"""A progress bar for terminals and notebooks, which only watches a model's parameters."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import param
from tqdm import tqdm


@contextmanager
def progress_bar(model: param.Parameterized, epochs: int) -> Iterator[None]:
    layout = "{percentage:3.0f}%|{bar:20}| epoch {n:.1f}/{total} [{elapsed}<{remaining}]{postfix}"
    with tqdm(total=epochs, initial=model.progress * epochs, bar_format=layout, miniters=0) as bar:

        def show(*_: object) -> None:
            figures = [f"{model.words_per_second / 1e6:.1f}M words/s"]
            if len(model.history):
                latest = model.history.iloc[-1]
                figures.append(f"loss {latest['loss']:.3f}")
                if not math.isnan(latest["accuracy"]):
                    figures.append(f"accuracy {latest['accuracy']:.1%}")
            bar.set_postfix_str(model.message or ", ".join(figures), refresh=bool(model.message))
            bar.n = min(model.progress * epochs, epochs)
            bar.update(0)

        watcher = model.param.watch(show, ["progress", "message", "history"])
        try:
            yield
        finally:
            model.param.unwatch(watcher)
