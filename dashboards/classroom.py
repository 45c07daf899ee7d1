"""The teaching demo: panel serve dashboards/classroom.py"""

from w2vlab.ui import classroom_page
from w2vlab.ui.server import guarded

guarded(classroom_page).servable(title="w2vlab classroom")
