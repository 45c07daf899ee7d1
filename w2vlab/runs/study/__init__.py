"""The paper's study as one sweep, and its claims judged by stated rules."""

from w2vlab.runs.study.design import SCALES, Scale, plan_study
from w2vlab.runs.study.results import Study

__all__ = ["SCALES", "Scale", "Study", "plan_study"]
