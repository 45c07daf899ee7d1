"""The tuned trainer for CPUs. `training.reference` has the same steps in plain NumPy.

The rows of H and of Z are split into *partitions*. Training goes in *rounds*. In each, the text is
read in *shards* and made into *pairs*, which are sorted into a *cell* for each partition of inputs
and partition of outputs. Threads take cells that share no row, so nothing is locked or lost.

`rounds` is the place to start reading.
"""

from w2vlab.training.cpu.backend import CpuBackend

__all__ = ["CpuBackend"]
