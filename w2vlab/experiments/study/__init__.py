"""The paper's study as one sweep, and its claims judged by stated rules."""

from w2vlab.experiments.study.design import SCALES, Scale, plan_study
from w2vlab.experiments.study.results import Study

__all__ = ["SCALES", "Scale", "Study", "plan_study"]
