import importlib
import os

import matplotlib
import pytest
from hypothesis import settings

os.environ.pop("TQDM_DISABLE", None)  # tqdm reads it on import, and some tests wait for a bar

from gmdh_nb import _kernels

matplotlib.use("Agg")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=10, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="module", params=["scalar", "baseline", "v3", "v4"])
def build(request):
    """Run the test on each build of the kernels that this processor supports."""
    if request.param not in _kernels.usable():
        pytest.skip(f"this processor cannot run {request.param}")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_kernels, "active", importlib.import_module(f"gmdh_nb._kernels.{request.param}"))
        yield _kernels.active


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.name != "test_install_and_run")  # the longest test should not start last
