import numpy as np
import pytest
from PIL import Image, ImageDraw

from benchmarks import wild_cases as cases
from phasorscope.core.engine.run import outcome_at_end
from phasorscope.core.files.digits import bundled_digits
from phasorscope.core.files.pictures import as_rgba
from phasorscope.core.systems.memory.ruling import without_ruling
from phasorscope.core.systems.memory.scene import of_picture
from phasorscope.core.systems.memory.settings import MemorySettings
from phasorscope.core.systems.memory.system import VisualMemory


def stored(picture):
    return outcome_at_end(VisualMemory(MemorySettings(), of_picture(as_rgba(picture)).problem), 0)


@pytest.mark.parametrize("kind", ["ruled", "squared"])
@pytest.mark.parametrize("photographed", [False, True])
def test_digits_are_read_on_lined_paper(kind, photographed):
    picture, answer = cases.on_paper(
        bundled_digits(), np.random.default_rng(1), kind, photographed=photographed
    )
    result = stored(picture)
    assert result.verdict == "solved" and cases.digits_right(result.details["digits"], answer) == 5


@pytest.mark.parametrize("seed", [2, 4, 5])
def test_a_photograph_of_a_cameras_size_gives_its_digits_and_no_slivers(seed):
    rng = np.random.default_rng(seed)
    picture, answer = cases.on_paper(bundled_digits(), rng, "squared", photographed=True, zoom=15)
    digits = stored(picture).details["digits"]
    assert cases.digits_right(digits, answer) == len(digits) == 5


@pytest.mark.parametrize("line", [(200, 215, 235), (150, 180, 220), (110, 140, 200)])
@pytest.mark.parametrize("pen", [(140, 140, 140), (165, 165, 165), (255, 150, 150)])
def test_a_paler_pen_that_crosses_the_lines_is_no_sliver(line, pen):
    picture = Image.new("RGB", (200, 120), "white")
    for y in range(10, 120, 16):
        ImageDraw.Draw(picture).line((0, y, 200, y), line)
    for left, ink in ((30, (0, 0, 0)), (120, pen)):
        picture.paste(ink, (left, 40), Image.fromarray(bundled_digits()[0][3]))
    assert len(stored(picture).details["digits"]) == 2


def test_the_strokes_of_a_closely_cropped_digit_are_no_lines():
    picture = Image.new("L", (120, 120))
    ImageDraw.Draw(picture).line([(8, 10), (112, 10), (112, 112)], 200, 4)
    marks = np.array([np.asarray(picture, np.float32)] * 3)
    assert np.array_equal(without_ruling(marks), marks)


def test_ink_that_was_not_read_is_reported(tmp_path):
    picture = Image.new("L", (160, 100), 255)
    picture.paste(0, (10, 30), Image.fromarray(bundled_digits()[0][3]))
    assert stored(picture).verdict == "solved"
    picture.paste(0, (90, 35, 108, 53))
    (note,) = stored(picture).details["notes"]
    assert note["code"] == "unread-ink" and "(98, 44)" in note["text"]
    picture.paste(0, (90, 35, 150, 53))
    assert stored(picture).verdict == "partial"
