"""Sweeps: many separate runs over a grid of settings, on local processes or on a cluster."""

from w2vlab.runs.sweep.planning import Cost, Plan, create_sweep, plan_sweep
from w2vlab.runs.sweep.running import carry_on, sweep
from w2vlab.runs.sweep.tables import mean_and_spread, sweep_table

__all__ = [
    "Cost",
    "Plan",
    "carry_on",
    "create_sweep",
    "mean_and_spread",
    "plan_sweep",
    "sweep",
    "sweep_table",
]
