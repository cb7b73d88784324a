"""Exact shapes in pictures as users bring them: among other things, at other sizes, and on other backgrounds."""

import tracemalloc

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

import phasorscope
from benchmarks import wild_cases as cases
from benchmarks.scene_cases import BOLD, THIN, Case, glyphs
from phasorscope.core.engine.displays import Landscapes, Wheels
from phasorscope.core.engine.readings import Outcome
from phasorscope.core.systems.scene.encoding import Sight
from phasorscope.core.systems.scene.flaws import flaw_of
from phasorscope.core.systems.scene.focus import Focus
from phasorscope.core.systems.scene.matting import mattes_of
from phasorscope.core.systems.scene.readings import Overlays
from tests.support import finished, resonator_of, started


def texture(size=(96, 96), seed=0, grain=1.5):
    field = ndimage.gaussian_filter(np.random.default_rng(seed).random((*size[::-1], 3)), (grain, grain, 1))
    return Image.fromarray((40 + 170 * (field - field.min()) / np.ptp(field)).astype(np.uint8))


def bricks():
    picture = texture((120, 120), grain=1).point(lambda value: value // 3 + 40)
    for row in range(8):
        ImageDraw.Draw(picture).line((0, 16 * row, 120, 16 * row), (200, 195, 185), 3)
        for x in range(15 * (row % 2), 120, 30):
            ImageDraw.Draw(picture).line((x, 16 * row, x, 16 * row + 16), (200, 195, 185), 3)
    return picture


def lettered(picture, text, size=20, font=BOLD, **how):
    things = [(name, cases.glyph(font, name, size)) for name in text]
    answer = cases.laid_out(picture, things, np.random.default_rng(1), **how)
    return [{**true, "scale": size / 20} for true in answer]


def is_exact(result, answer):
    return cases.matched(result.objects, answer) == (len(answer), [])


def run_on(picture, tmp_path, **settings):
    picture.save(tmp_path / "picture.png")
    return finished(str(tmp_path / "picture.png"), **settings)


@pytest.mark.parametrize(("character", "size"), [("8", 20), ("5", 20), ("0", 31), ("Ш", 36), ("q", 44)])
def test_a_look_alike_is_left_unexplained_and_marked(character, size, tmp_path):
    picture = Image.new("RGB", (4 * size, 3 * size))
    other, letter = lettered(picture, character + "K", size)
    run = run_on(picture, tmp_path)
    assert run.frame[Outcome].verdict == "partial"
    assert [found["shape"] for found in run.frame[Outcome].details["objects"]] == [letter["shape"]]
    (box,) = run.frame[Overlays].unexplained
    assert box.middle == pytest.approx((other["x"], other["y"]), abs=2)


def test_a_filled_square_is_no_letter():
    picture = Image.new("RGB", (64, 64))
    picture.paste("white", (20, 20, 38, 38))
    result = phasorscope.parse_scene(picture)
    assert (result.verdict, result.objects) == ("partial", ())


def test_dark_inks_on_white_keep_their_hues():
    picture = Image.new("RGB", (160, 40), "white")
    for at, ink in enumerate(("green", "purple", "navy", "#222222")):
        picture.paste(ink, (10 + 38 * at, 12), cases.glyph(BOLD, "G", 20))
    found = sorted(phasorscope.parse_scene(picture).objects, key=lambda found: found.x)
    assert [each.color for each in found] == ["green", "magenta", "blue", "black"]


@pytest.mark.parametrize(("font", "size"), [(BOLD, 14), (BOLD, 24), (THIN, 40), (BOLD, 80)])
def test_the_size_is_found_and_reported(font, size):
    picture = Image.new("RGB", (5 * size, 4 * size))
    answer = lettered(picture, "NRW", size, font)
    result = phasorscope.parse_scene(picture, font)
    assert result.verdict == "solved" and is_exact(result, answer)


def test_other_sizes_can_be_ruled_out():
    lettered(picture := Image.new("RGB", (90, 70)), "N", 32)
    assert phasorscope.parse_scene(picture, any_size=False).objects == ()


def test_a_gradient_is_explained():
    picture = cases.gradient((96, 96), np.random.default_rng(2))
    answer = lettered(picture, "AQZ", least_contrast=0.4)
    result = phasorscope.parse_scene(picture)
    assert result.verdict == "solved" and is_exact(result, answer)


@pytest.mark.parametrize(
    ("ground", "size"),
    [(texture(), 20), (bricks(), 20), (texture((700, 500), grain=4), 45)],
    ids=["texture", "bricks", "large"],
)
def test_letters_are_found_on_a_texture_which_alone_has_none(ground, size):
    assert phasorscope.parse_scene(ground).objects == ()
    answer = lettered(picture := ground.copy(), "HIS", size)
    result = phasorscope.parse_scene(picture)
    assert is_exact(result, answer)
    assert (result.verdict, result.background) == ("partial", "photograph")


def test_letters_are_found_on_a_panel_of_a_page():
    picture = Image.new("RGB", (240, 100), "white")
    picture.paste("navy", (120, 0, 240, 100))
    picture.paste("black", (30, 30), cases.glyph(BOLD, "E", 20))
    picture.paste("white", (170, 50), cases.glyph(BOLD, "M", 20))
    found = {(each.shape, each.color) for each in phasorscope.parse_scene(picture).objects}
    assert found == {("E", "black"), ("M", "white")}


def test_the_matte_is_the_coverage_that_was_painted():
    picture, mask = texture(grain=3), cases.glyph(BOLD, "S", 30)
    picture.paste("yellow", (30, 20), mask)
    matte = mattes_of(np.asarray(picture), 9, 80)[0]
    painted = np.zeros((96, 96))
    painted[20 : 20 + mask.height, 30 : 30 + mask.width] = np.asarray(mask) / 255
    assert matte.mark.ink == (1, 1, 0)
    assert np.abs(matte.coverage - painted[matte.window.area]).max() < 0.15


@pytest.mark.parametrize("size", [(1, 1), (3, 200), (200, 2), (17, 17)])
@pytest.mark.parametrize("alphabet", ["capitals", "handwritten"])
def test_a_sliver_of_a_photograph_has_no_objects(size, alphabet):
    picture = texture((200, 200)).crop((0, 0, *size))
    assert phasorscope.parse_scene(picture, alphabet=alphabet).objects == ()


def test_the_talks_encoding_is_the_sum_over_pixels_of_random_phasors():
    run = started("as-in-the-talk", width=18, height=16, font_size=8, dimension=500)
    encoding = run.system.explainer.encoder.encoding(Focus())
    picture = np.random.default_rng(0).random((3, 16, 18), np.float32)
    (top, left), (u, v) = encoding.canvas.origin, encoding.codebooks[2:]
    expected = sum(
        picture[c, y, x] * u.vectors(x + left) * v.vectors(y + top) * encoding.channels[c]
        for c, y, x in np.ndindex(picture.shape)
    )
    assert np.allclose(encoding.encode(Sight(picture)), expected, atol=2e-3)
    assert np.allclose(np.abs([u.vectors(1), v.vectors(1), *encoding.channels]), 1)


def test_the_talks_rule_is_the_slides_equation_up_to_sign():
    run = phasorscope.simulate("as-in-the-talk", dimension=2000).step(1)
    books = resonator_of(started("as-in-the-talk", dimension=2000)).codebooks
    composite, before = run.value("composite"), run.value("estimate")
    after = run.step(1).value("estimate")
    for name, book in zip(before, books, strict=True):
        codes = book.vectors(np.arange(book.size))
        others = np.prod([estimate for other, estimate in before.items() if other != name], axis=0)
        projected = (codes.conj() @ (composite / others)).real @ codes
        assert abs(np.vdot(projected / np.abs(projected), after[name]).real) / 2000 > 0.999


def test_the_default_rule_needs_no_help_from_the_pixels():
    shapes = glyphs()
    for seed in range(8):
        pixels, answer = Case(3).draw(shapes, np.random.default_rng(seed))
        assert is_exact(phasorscope.parse_scene(pixels, shapes, refine=False, attention=False), answer)


def test_the_color_wheel_starts_as_a_cloud_without_a_hole():
    dots = started("scene").frame[Wheels].factors[1].relative
    assert np.mean(np.abs(dots - dots.mean()) < 0.5 * dots.std()) > 0.08


def test_the_report_says_when_the_pixels_overrule_the_resonator(tmp_path):
    lettered(picture := Image.new("RGB", (96, 96)), "WIJW")
    run = run_on(picture, tmp_path)
    overruled = [outline for outline in run.frame[Overlays].accepted if outline.overruled]
    assert len(overruled) == run.frame[Outcome].details["overruled"] > 0
    assert f"the resonator proposed {overruled[0].overruled}" in " ".join(run.frame[Outcome].evidence)
    assert finished("scene", refine=False).frame[Outcome].details["overruled"] == 0


def test_the_landscape_of_a_large_picture_has_no_well_where_there_is_nothing(tmp_path):
    picture = Image.new("RGB", (600, 400))
    ImageDraw.Draw(picture).text((430, 90), "R", "red", ImageFont.truetype(BOLD, 20), "mm")
    picture.save(tmp_path / "large.png")
    run = finished(tmp_path / "large.png")
    land, factors = run.frame[Landscapes].slice(2, 3), run.system.profile.factors
    for axis, cells, place in zip((land.y, land.x), np.nonzero(land.energy < -0.2), (90, 430), strict=True):
        places = np.array(factors[axis.factor].labels, float)[axis.values[cells]]
        assert len(places) and np.abs(places - place).max() < 20


def test_judging_a_large_shape_takes_memory_in_proportion_to_it():
    coverage = np.pad(np.ones((500, 300), np.float32), 50)
    tracemalloc.start()
    flaw = flaw_of(-0.1 * coverage, coverage, np.ones_like(coverage), 1)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert flaw < 0.01 and peak < 40 * coverage.nbytes


@pytest.mark.parametrize(("size", "is_reduced"), [((96, 96), False), ((3000, 2000), True)])
def test_advice_on_what_is_left_says_if_the_picture_was_reduced(size, is_reduced):
    pixels = np.zeros((*size[::-1], 3), np.uint8)
    pixels[30:50, 30:50:4, 0] = pixels[30:50, 31:50:4, 0] = 255
    advice = phasorscope.parse_scene(pixels).advice
    assert "matches none" in advice and ("reduced 2 times" in advice) == is_reduced
