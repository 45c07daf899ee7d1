"""Making plots and live views work in a notebook, also with no network."""

import holoviews as hv
import panel as pn


def setup_notebook() -> None:
    """Load the scripts and styles into the notebook itself. Call it in the first cell."""
    hv.extension("bokeh", inline=True, logo=False)
    pn.extension(inline=True)
