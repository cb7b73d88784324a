"""The Lie panels on models that were not learned here."""

import numpy as np
import pytest

from phasorscope.gui.export.figures import Figure


@pytest.mark.parametrize("frequencies", [[(9, 0), (1, 1), (0, 2)], [(9, 9), (1, -1), (0, -2)]])
def test_a_model_with_frequencies_in_any_order_draws(launch, tmp_path, frequencies):
    rng = np.random.default_rng(0)
    weights = np.linalg.qr(rng.standard_normal((48, 6)))[0]
    np.savez(tmp_path / "m.npz", W=weights, frequencies=frequencies, templates=rng.random((3, 6, 8)))
    user = launch(tmp_path / "m.npz")
    user.chip("waves", "Phase")
    for name in user.page.area.shown:
        panel = user.page.views[name].panel
        for size in (panel.smallest, (700, 300)):
            assert not Figure.of_panel(panel, user.page.player.shot, *size).image().allGray()
