"""Runs as a whole: the workspace, its queue, fine-tuning as a run, sweeps and the paper's study."""
