"""What all compiled code shares: one way to compile, explicit vectors, and threads."""

from w2vlab.compiled.jit import inlined, kernel

__all__ = ["inlined", "kernel"]
