"""What all compiled code shares: one way to compile, explicit vectors, and threads."""

from w2vlab.compiled.jit import inlined, kernel
from w2vlab.compiled.threads import usable_cores

__all__ = ["inlined", "kernel", "usable_cores"]
