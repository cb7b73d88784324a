"""Each way in imports only what it needs."""

import os
import subprocess
import sys

import pytest

from phasorscope.core.systems import families

SOLVE = "import phasorscope.cli as c; sys.argv[1:] = ['solve', {!r}, '--json']; c.main()"
BOOKS = "import numpy as n; b = n.random.default_rng(0).choice([-1.0, 1], (2, 5, 64)); "
SYSTEMS = "phasorscope.core.systems"


@pytest.mark.parametrize(
    ("code", "spared"),
    [
        ("import phasorscope", "numpy pydantic"),
        (BOOKS + "import phasorscope; phasorscope.factorize(b[0, 1] * b[1, 2], b)", "scipy PIL typer"),
        (SOLVE.format("factorize"), f"scipy rich tomlkit {SYSTEMS}.lie phasorscope.commands.render"),
        (SOLVE.format("scene"), "psutil numpy.f2py.rules numpy.testing._private scipy.sparse"),
        (
            BOOKS + "n.savez('a', b=b[0, 1] * b[1, 2], X=b[0], Y=b[1]); " + SOLVE.format("a.npz"),
            f"scipy {SYSTEMS}.lie.family {SYSTEMS}.motion.family {SYSTEMS}.scene.family",
        ),
    ],
)
def test_what_is_not_imported(code, spared, tmp_path):
    report = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); "
    printed = subprocess.run(
        [sys.executable, "-c", report + code], capture_output=True, text=True, check=True, cwd=tmp_path
    )
    loaded = set(printed.stdout.split())
    assert "phasorscope" in loaded and not loaded & set(spared.split())


def test_a_command_computes_on_one_thread_and_can_still_use_all_of_numpy():
    code = (
        "from phasorscope import startup; startup.hasten(); import numpy, threadpoolctl; "
        "numpy.testing.assert_equal({each['num_threads'] for each in threadpoolctl.threadpool_info()} - {1}, set())"
    )
    subprocess.run([sys.executable, "-c", code], check=True, env=os.environ | {"OPENBLAS_NUM_THREADS": "2"})


@pytest.mark.parametrize("name", families())
def test_a_package_names_the_suffixes_that_its_family_reads(name):
    assert set(families().suffixes(name)) == set(families()[name].readers)


def test_every_public_name_is_there():
    import phasorscope

    assert all(getattr(phasorscope, name).__name__ == name for name in phasorscope.__all__)
    assert not hasattr(phasorscope, "factorise")
