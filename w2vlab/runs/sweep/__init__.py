"""Sweeps: many separate runs over a grid of settings, on local processes or on a cluster."""

from w2vlab.runs.sweep.planning import Cost, Plan, plan_sweep
from w2vlab.runs.sweep.running import sweep
from w2vlab.runs.sweep.tables import mean_and_spread, sweep_table

__all__ = [
    "Cost",
    "Plan",
    "mean_and_spread",
    "plan_sweep",
    "sweep",
    "sweep_table",
]
