"""The dashboard, with a catalogue whose downloads all go to the walk's own dead end."""

import sys
from dataclasses import replace

from w2vlab.datasets import CATALOGUE
from w2vlab.ui.server import serve

if __name__ == "__main__":
    port, host, dead_end, *paths = sys.argv[1:]
    for name, entry in CATALOGUE.items():
        if entry.url:
            CATALOGUE[name] = replace(entry, url=f"{dead_end}/{entry.filename}")
    serve(paths, port=int(port), show=False, hosts=[host])
