"""python -m tests.ui.walk --seeds 1-20 --steps 200"""

import argparse
import os
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path

from tests.ui.walk.walker import report_of_walk


def _seeds(text):
    ranges = (part.split("-") for part in text.replace(",", " ").split())
    return [seed for ends in ranges for seed in range(int(ends[0]), int(ends[-1]) + 1)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Seeded random walks through the dashboard.")
    parser.add_argument("--seeds", type=_seeds, default="1-20", help="such as 7, or 1-20,31")
    parser.add_argument("--steps", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="walks at once")
    given = parser.parse_args()
    screenshots, used, failed = Path(tempfile.mkdtemp(prefix="walk-")), Counter(), []
    with ProcessPoolExecutor(given.jobs, max_tasks_per_child=1) as pool:
        walks = {pool.submit(report_of_walk, x, given.steps, screenshots): x for x in given.seeds}
        for ended in as_completed(walks):
            if error := ended.exception():
                failed.append(walks[ended])
                print(error, flush=True)
            else:
                seconds, counts = ended.result()
                used.update(counts)
                print(f"Seed {walks[ended]} passed: {seconds:.2f} s a step.", flush=True)
    print("Used:", ", ".join(f"{name} ({count})" for name, count in sorted(used.items()) if count))
    print("Met but not used:", ", ".join(sorted(name for name in used if not used[name])))
    sys.exit(f"These seeds failed: {sorted(failed)}" if failed else 0)
