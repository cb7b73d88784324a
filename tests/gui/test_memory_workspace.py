import pytest
from PIL import Image
from PyQt6.QtCore import QPointF

from phasorscope.core.engine.readings import Outcome
from phasorscope.core.systems.memory.readings import Reply
from phasorscope.gui.export.figures import Figure


@pytest.fixture
def user(launch):
    user = launch("memory")
    user.finish()
    return user


def at(user, x, y):
    return QPointF(*user.page.views["attention"].panel.canvas(user.page.player.shot).point(x, y))


def stored(user):
    """After the new scene has been looked at."""
    user.page.player.pause()
    if not user.run.at_end:
        user.finish()
    return {
        (found["digit"], round(found["x"], -1), round(found["y"], -1))
        for found in user.run.frame[Outcome].details["digits"]
    }


def test_a_typed_question_is_answered_at_once_and_undone(user):
    bar = user.page.toolbar
    user.type(bar.question, "where is the 8")
    (found,) = user.run.frame[Reply].answer.found
    assert found.digit == 8 and (found.x, found.y) == pytest.approx((19, 75), abs=1.5)
    user.press("Ctrl+Z")
    assert bar.question.text().startswith("What is below a 2") and user.run.frame[Reply].answer.digit == 7
    user.choose(bar.formula, "talk")
    assert user.run.settings.formula == "talk"


def test_a_question_that_is_not_understood_gets_examples_and_is_kept(user):
    bar = user.page.toolbar
    user.type(bar.question, "who is there")
    assert bar.refusal.isVisible() and "What is at 40, 80?" in bar.refusal.text()
    assert bar.question.text() == "who is there"
    user.click(bar.examples)
    user.pick("What is in the center?")
    assert not bar.refusal.isVisible() and user.run.frame[Reply].answer.digit == 2


def test_asking_by_pointing(user, qtbot):
    scene, where = user.page.views["attention"], user.page.views["where"]
    user.click(scene, at(user, 124, 135))
    assert user.run.frame[Reply].answer.digit == 9
    user.click(where, where.panel.canvases(user.page.player.shot)[3].area.center())
    qtbot.waitUntil(lambda: user.page.toolbar.question.text() == "Where is the 3?")
    assert user.run.frame[Reply].answer.digit is None
    user.pick("What is below a 5?", menu=scene.menu(at(user, 74, 45)))
    user.pick("Add to the question", "… and below a 7", menu=scene.menu(at(user, 104, 103)))
    assert user.run.frame[Reply].answer.digit == 9


def test_moving_adding_drawing_and_deleting(user):
    scene = user.page.views["attention"]
    user.drag(scene, at(user, 19, 75), at(user, 25, 100), at(user, 30, 130))
    assert ("8", 30, 130) in stored(user)
    user.chip("attention", "Add")
    scene.choose("digit", "4")
    user.click(scene, at(user, 20, 20))
    assert ("4", 20, 20) in stored(user)
    user.chip("attention", "Draw")
    user.drag(scene, *(at(user, *point) for point in ((115, 15), (145, 15), (135, 35), (125, 55))))
    assert ("7", 130, 30) in stored(user)
    user.pick("Delete", menu=scene.menu(at(user, 130, 15)))
    assert len(stored(user)) == 7
    user.pick("Clear the scene", menu=scene.menu(at(user, 0, 0)))
    assert not stored(user) and user.run.frame[Outcome].verdict == "empty"


def test_an_opened_picture_stays_in_this_workspace_and_its_digits_can_be_moved(user, tmp_path):
    Image.fromarray(255 - user.run.system.problem.ink).save(tmp_path / "paper.png")
    user.window.documents.open_path(tmp_path / "paper.png")
    user.wait_for_work()
    assert user.run.experiment.name == "paper.png" and ("1", 140, 100) in stored(user)
    user.drag(user.page.views["attention"], at(user, 144, 102), at(user, 140, 60), at(user, 130, 20))
    assert ("1", 130, 20) in stored(user) and len(stored(user)) == 6


@pytest.mark.parametrize("shape", [{"width": 640, "height": 40}, {"width": 40, "height": 333}])
def test_every_panel_draws_a_long_scene_and_a_long_question(launch, shape):
    user = launch("memory", question="What is above 1, below 2, left of 3 and in the top left?", **shape)
    user.finish()
    for view in user.page.area.views.values():
        for size in (view.panel.smallest, (550, 450)):
            assert not Figure.of_panel(view.panel, user.page.player.shot, *size).image().allGray()


def test_asking_is_not_unsaved_work_but_composing_is(user):
    scene = user.page.views["attention"]
    for place in ((30, 130), (130, 30)):
        user.click(scene, at(user, 124, 135))
        assert user.page.session.is_dirty == (place == (130, 30))
        user.drag(scene, at(user, *user.run.experiment.source.pieces[0].center), at(user, *place))
    assert user.page.session.is_dirty
