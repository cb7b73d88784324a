"""The shortcuts of a short `factorize` call say what the long way says."""

import gc
import weakref

import numpy as np
import pytest

import phasorscope
from phasorscope.core.resonator import recipes
from phasorscope.core.resonator.whitening import correlation
from phasorscope.rules import rule


def signs(size, dimension, seed=0):
    books = np.random.default_rng(seed).choice(np.float32([-1, 1]), (3, size, dimension))
    return books[0, 1] * books[1, 2] * books[2, 3], books


def codes(result):
    return {note.code for note in result.notes}


@pytest.mark.parametrize("kind", ["f2", "f4", "f8", "i1", "i8", ">f4"])
@pytest.mark.parametrize("name", ["default", "classic"])
def test_signs_are_read_as_they_are_when_their_meaning_is_named(kind, name):
    composite, books = (array.astype(kind) for array in signs(25, 400))
    quick = phasorscope.factorize(composite, books, rule=name)
    assert quick == phasorscope.factorize(composite, books, rule=name, values="numbers")
    assert quick.indices == (1, 2, 3) and quick.weight == 1


@pytest.mark.parametrize(("value", "cause"), [(np.nan, "NaN"), (-np.inf, "infinity")])
def test_one_bad_value_among_signs_is_named(value, cause):
    composite, books = signs(25, 400)
    books[2, 24, 399] = value
    with pytest.raises(phasorscope.InputError, match=rf"{cause}, first at index \[2, 24, 399\]"):
        phasorscope.factorize(composite, books)


def test_a_last_codebook_of_another_size_is_rescaled():
    composite, books = signs(25, 400)
    books[2] *= 0.5
    assert phasorscope.factorize(composite, books).weight == 2


@pytest.mark.parametrize("shared", [np.s_[:0], np.s_[1::2], np.s_[3::20], np.s_[-200:], np.s_[:200]], ids=str)
def test_a_part_of_the_components_shows_the_correlation_of_all(shared):
    composite, books = signs(80, 4200)
    books[0][:, shared] = books[0, 1, shared]
    table = (books[0].astype(float) @ books[0].T.astype(float))[~np.eye(80, dtype=bool)]
    literal = np.mean(table**2) / 4200
    assert correlation(books[0]) == pytest.approx(literal, rel=1e-3, abs=0.3)
    assert ("correlated" in codes(phasorscope.factorize(composite, books, max_iterations=1))) == (literal > 3)


@pytest.mark.parametrize(("size", "dimension"), [(8, 256), (30, 4200), (80, 4200), (30, 64)])
def test_one_copy_is_noted_at_any_size(size, dimension):
    composite, books = signs(size, dimension)
    assert "duplicates" not in codes(phasorscope.factorize(composite, books, max_iterations=1))
    books[1, -1] = -books[1, 5]
    assert "duplicates" in codes(phasorscope.factorize(composite, books, max_iterations=1))


def test_a_rule_that_is_defined_anew_brings_its_new_settings(monkeypatch):
    monkeypatch.setattr(recipes, "_recipes", dict(recipes.recipes()))
    seen = set()

    def mine(update, gain):
        seen.add(gain)
        return update.activations

    for gain in (1.0, 2.0):
        rule("mine", parameters={"gain": gain})(mine)
        phasorscope.factorize(*signs(8, 256), rule="mine")
    assert seen == {1.0, 2.0}


@pytest.mark.parametrize("layout", [np.asarray, list, lambda books: dict(zip("abc", books, strict=True))])
def test_a_call_of_the_same_shapes_reads_its_own_arrays(layout):
    phasorscope.factorize(signs(12, 300)[0], layout(signs(12, 300)[1]))
    _, books = signs(12, 300, seed=1)
    books[0, 11] = books[0, 10]
    for scale in (1, 3):
        composite = scale * books[0, 4] * books[1, 5] * books[2, 6]
        again = phasorscope.factorize(composite, layout(books))
        assert again == phasorscope.factorize(composite, layout(books), values="numbers")
        assert (again.indices, again.weight, codes(again)) == ((4, 5, 6), scale, {"duplicates"})


def test_columns_are_still_columns_at_the_second_call():
    composite, books = signs(12, 300)
    assert [phasorscope.factorize(composite, books.swapaxes(1, 2)).indices for _ in "12"] == [(1, 2, 3)] * 2


def test_no_array_of_the_callers_is_kept():
    composite, books = signs(13, 301)
    watched = weakref.ref(books), weakref.ref(composite)
    phasorscope.factorize(composite, books)
    del composite, books
    gc.collect()
    assert [each() for each in watched] == [None, None]
