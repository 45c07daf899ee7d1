"""The dashboard: panel serve dashboards/app.py [--args PATH ...]"""

import sys

from w2vlab.ui.server import page

page(sys.argv[1:]).servable(title="w2vlab")
