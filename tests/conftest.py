import os

import hypothesis
import pytest

hypothesis.settings.register_profile(
    "quick", max_examples=40, deadline=None, derandomize=True, database=None
)
hypothesis.settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def scratch_home(tmp_path_factory):
    """No test touches the user's own runs and downloads."""
    os.environ["W2VLAB_HOME"] = str(tmp_path_factory.mktemp("home"))
