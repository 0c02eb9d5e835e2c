"""Simulates the timing of NVIDIA GPUs, one design or millions.

    warpfarm.simulate("chain", arch="v100", ilp=4)["cycles"]
    frame = warpfarm.run({"workloads": ["chain"], "sweep": {"sms": [4, 8]}}, output="out.h5")
    frame = warpfarm.read("out.h5")

Names and values are those of the program: see `warpfarm list params` and `warpfarm list metrics`.
"""

from ._errors import Error
from ._library import Workload, library_version, simulate
from ._sweeps import read, run

__all__ = ["Error", "Workload", "read", "run", "simulate"]
__version__ = library_version()
