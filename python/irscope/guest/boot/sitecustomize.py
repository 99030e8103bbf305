"""`irscope record` puts this folder on PYTHONPATH, so Python runs this before the user's script."""

import importlib
import os
import sys

irscope_boot = importlib.import_module("irscope_boot")  # Beside this file, and in no package.

if "IRSCOPE_RECORD_PASSES" in os.environ:
    irscope_boot.load("passes").start(os.environ["IRSCOPE_RECORD_PASSES"])
if "IRSCOPE_RECORD_TRACE" in os.environ:
    irscope_boot.load("traces").start(os.environ["IRSCOPE_RECORD_TRACE"])

# The environment's own sitecustomize, which this one hides, must still run.
sys.path[:] = [it for it in sys.path if os.path.abspath(it) != os.path.dirname(os.path.abspath(__file__))]
ours = sys.modules.pop("sitecustomize")
try:
    importlib.import_module("sitecustomize")
except ModuleNotFoundError as error:
    if error.name != "sitecustomize":
        raise
    sys.modules["sitecustomize"] = ours
