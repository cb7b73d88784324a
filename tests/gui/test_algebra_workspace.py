from itertools import combinations

import numpy as np
import pytest
from PyQt6.QtCore import QPointF, QRectF
from PyQt6.QtGui import QImage, QPainter

from phasorscope.core.systems.algebra.dials import Dials
from phasorscope.core.systems.algebra.readings import Controls, LineKernel, PlaneKernel
from phasorscope.gui.pen import Pen, text_width
from phasorscope.gui.theme import SMALL


@pytest.fixture
def user(launch):
    user = launch("algebra")
    user.window.grab()
    return user


def parts(user, name):
    return user.page.views[name], user.page.views[name].panel, user.page.player.shot


def along(slider, share):
    return QPointF(slider.track.left() + share * slider.track.width(), slider.track.center().y())


def test_dragging_a_dial_pauses_and_is_one_edit(user):
    view, panel, shot = parts(user, "dials")
    grid, before = panel.grid(shot, panel.sheet(shot)), user.run.frame[Dials].w[2]
    middle = QPointF(grid.xs[2], grid.ys[1])
    user.press("Space")
    user.drag(view, middle + QPointF(15, 0), middle + QPointF(15, -15), middle + QPointF(0, -80))
    dials = user.run.frame[Dials]
    assert not user.page.player.playing
    assert dials.binding().rows[2].values[2] == pytest.approx(1j * dials.z[2], abs=0.03)
    user.press("Ctrl+Z")
    assert user.run.frame[Dials].w[2] == before


def test_sliders(user):
    user.chip("powers", "Add exponents")
    view, panel, shot = parts(user, "powers")
    a, t = panel.sliders(shot)
    user.drag(view, along(t, 0.5), along(t, 0.6), along(t, 0.75))
    user.drag(view, along(a, 0.5), along(a, -0.3))
    view, panel, shot = parts(user, "crosstalk")
    k, n = panel.sliders(shot)
    user.drag(view, along(k, 0.5), along(k, 1.1))
    user.drag(view, along(n, 0.5), along(n, 0.3), along(n, 0))
    values = user.run.frame[Controls].values
    assert (values["t"], values["a"], values["items"]) == (pytest.approx(2, abs=0.06), -4, 100)
    assert user.run.settings.dimension == len(user.run.frame[Dials].z) == 16


def test_the_kernel_follows_the_pointer_on_the_line_and_in_the_plane(user):
    view, panel, shot = parts(user, "kernel")
    axes = panel.places(shot)[0]
    user.drag(view, axes.area.center(), QPointF(axes.x(-2.5), axes.y(0)))
    assert user.run.frame[LineKernel].measured.argmax() == pytest.approx(40, abs=1)
    user.click(view, panel.chips(shot)["gaussian"].center())
    assert user.run.frame[LineKernel].theory.min() >= 0
    user.chip("kernel", "Plane")
    axes = panel.places(shot)[0]
    user.drag(view, axes.area.center(), QPointF(axes.x(2.5), axes.y(-2.5)))
    assert np.unravel_index(user.run.frame[PlaneKernel].measured.argmax(), (81, 81)) == pytest.approx(
        (20, 60), abs=1
    )


def test_dragging_the_picture(user):
    view, panel, shot = parts(user, "shift")
    area = panel.places(shot)[3]
    user.drag(view, area.center(), area.center() + QPointF(area.width() / 4, -area.height() / 8))
    values = user.run.frame[Controls].values
    assert (values["shift_x"], values["shift_y"]) == pytest.approx((16, -8), abs=0.6)


@pytest.mark.parametrize("name", ["kernel", "crosstalk", "shift"])
def test_between_both_side_bars_every_label_is_whole_and_every_slider_can_be_dragged(user, monkeypatch, name):
    user.press("S", "D")
    view, panel, shot = parts(user, name)
    labels, draw = [], Pen.text

    def record(pen, x, y, text, *color, align="left", size=SMALL, bold=False, room=None):
        width = draw(pen, x, y, text, *color, align=align, size=size, bold=bold, room=room)
        assert width == text_width(text, size, bold), text
        if text and not pen.painter.transform().isRotating():
            labels.append(QRectF(x - width * {"left": 0, "center": 0.5, "right": 1}[align], y - 4, width, 8))
        return width

    panel = type(panel)()
    image = QImage(view.size(), QImage.Format.Format_RGB32)
    with monkeypatch.context() as patch, QPainter(image) as painter:
        patch.setattr(Pen, "text", record)
        panel.draw(Pen(painter), view.width(), view.height(), shot)
    assert user.window.width() == 1280 and len(labels) > 4
    assert all(panel.area.contains(label) for label in labels)
    assert not any(first.intersects(second) for first, second in combinations(labels, 2))
    assert all(slider.track.width() > 50 for slider in panel.sliders(shot))
