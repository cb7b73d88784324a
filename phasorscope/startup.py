"""Starting a command's own process quickly. A short command spends nearly all its time on imports."""

import atexit
import gc
import os
import sys
import threading
from importlib import import_module
from importlib.util import LazyLoader, find_spec, module_from_spec

# SciPy asks for every name in NumPy, and so would load these, which nothing here uses.
UNUSED = ("f2py", "testing")
BLAS_THREADS = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
SECONDS_OF_IMPORTS = 1


def hasten() -> None:
    """It leaves alone a program that has NumPy already, since that process is not ours."""
    if "numpy" in sys.modules:
        return
    # Modules make many objects and no garbage, so looking for some is wasted, on the way in and on the way out.
    gc.disable()
    resume = threading.Timer(SECONDS_OF_IMPORTS, gc.enable)
    resume.daemon = True
    resume.start()
    atexit.register(gc.freeze)
    # One thread is faster on these small products, and gives the same bits on every run.
    os.environ.update(dict.fromkeys(BLAS_THREADS, "1"))
    # Otherwise pydantic reads the metadata of every installed package.
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "__all__"
    numpy = import_module("numpy")
    for name in UNUSED:
        if name not in vars(numpy) and (spec := find_spec(f"numpy.{name}")) and spec.loader:
            spec.loader = LazyLoader(spec.loader)
            sys.modules[spec.name] = vars(numpy)[name] = module = module_from_spec(spec)
            spec.loader.exec_module(module)
