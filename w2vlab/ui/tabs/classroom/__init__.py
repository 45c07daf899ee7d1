"""The teaching demo: training on a few sentences, in slow motion."""

from w2vlab.ui.tabs.classroom.view import ClassroomView, classroom_page

__all__ = ["ClassroomView", "classroom_page"]
