"""From word ids to weights. Only `trainer` and the modules beneath it need Numba's kernels."""

from w2vlab.training.distributions import keep_probability, noise_distribution, pair_probability
from w2vlab.training.presets import PRESETS
from w2vlab.training.schedules import learning_rate
from w2vlab.training.settings import SETTING_NAMES, Settings
from w2vlab.training.workload import Workload, check_workload, estimate_workload

__all__ = [
    "PRESETS",
    "SETTING_NAMES",
    "Settings",
    "Workload",
    "check_workload",
    "estimate_workload",
    "keep_probability",
    "learning_rate",
    "noise_distribution",
    "pair_probability",
]
