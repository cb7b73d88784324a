import itertools
import re

import numpy as np
import pytest

import phasorscope
from benchmarks.debugger import mixed_problem
from phasorscope.core.engine.jobs import complete
from phasorscope.core.engine.readings import Outcome
from phasorscope.core.engine.run import outcome_at_end
from phasorscope.core.systems.factorize.family import FAMILY
from phasorscope.core.vectors.algebra import random_bipolar, random_phasors, similarity
from phasorscope.core.vectors.powers import powers
from tests.support import finished, outcome


@pytest.mark.parametrize(
    ("preset", "verdict"),
    [
        ("factorize", "solved"),
        ("million", "solved"),
        ("fatigue", "solved"),
        ("cycle", "cycle"),
        ("no-solution", "no-solution"),
    ],
)
def test_presets_end_as_their_lessons_say(preset, verdict):
    assert outcome(preset).verdict == verdict


def test_the_cure_in_the_cycle_lesson_works():
    assert "in-turn" in outcome("cycle").advice
    assert outcome("cycle", order="in-turn").verdict == "solved"


def test_a_cycle_has_the_period_that_is_reported():
    run = finished("cycle")
    period, recent = run.frame[Outcome].details["period"], []
    for back in range(period + 1):
        complete(run.seek_iteration(run.branch.iterations - back))
        recent.append([factor.estimate for factor in run.cursor.state.search.network.factors])
    repeats = [min(map(similarity, recent[0], earlier)) > 0.9999 for earlier in recent[1:]]
    assert period > 1 and repeats == [False] * (period - 1) + [True]


def test_overload_is_named_and_the_advice_helps():
    result = outcome("overload")
    assert result.verdict in ("stuck", "searching") and "a solution exists" in " ".join(result.evidence)
    advised = int(re.search(r"times what N = 256 can hold.*N ≥ (\d+)", result.advice)[1])
    assert outcome("overload", dimension=advised).verdict == "solved"


def test_a_spent_budget_is_still_searching():
    result = outcome("million", max_iterations=3)
    assert (result.verdict, result.iterations) == ("searching", 3)


def test_overflow_is_a_verdict_and_no_crash():
    result = outcome("million", normalization="none")
    assert result.verdict == "stuck" and "normalization" in result.advice


def test_no_solution_agrees_with_brute_force():
    for seed in range(12):
        run = finished("no-solution", seed, sizes="4,5,3", dimension=128, solvable=seed % 2, max_iterations=1)
        problem = run.experiment.source.problem
        best = max(
            similarity(x * y * z, problem.composite) for x, y, z in itertools.product(*problem.codebooks)
        )
        assert (run.frame[Outcome].verdict == "no-solution") == (best < 0.99)


def test_solved_is_never_said_of_a_wrong_tuple():
    solved = 0
    for seed in range(150):
        _, settings = mixed_problem(np.random.default_rng([seed, 2]))
        puzzle = FAMILY.generate(settings.changed({"max_iterations": 8}), seed, None)
        system = FAMILY.build(settings.changed({"max_iterations": 8}), puzzle.problem)
        result = outcome_at_end(system, seed)
        if result.verdict == "solved":
            solved += 1
            found = {factor["name"]: factor["label"] for factor in result.details["factors"]}
            # Where N is tiny or code vectors coincide, another tuple can give exactly the same product.
            assert found == puzzle.truth[0] or result.details["similarity"] == 1
    assert solved > 20


@pytest.mark.parametrize("factors", range(2, 9))
@pytest.mark.parametrize("draw", [random_phasors, random_bipolar])
def test_two_to_eight_unequal_factors(draw, factors):
    rng = np.random.default_rng(factors)
    books = [draw(rng, size, 1024) for size in (7, 2, 5, 3, 2, 4, 2, 3)[:factors]]
    truth = tuple(int(rng.integers(len(book))) for book in books)
    result = phasorscope.factorize(-np.prod([b[i] for b, i in zip(books, truth, strict=True)], axis=0), books)
    assert (result.verdict, result.indices) == ("solved", truth)


def test_a_neighbor_in_a_smooth_codebook_is_not_taken_for_the_answer():
    rng = np.random.default_rng(0)
    books = [powers(np.angle(random_phasors(rng, 512)), np.arange(40) * 0.2) for _ in range(3)]
    for trial in range(6):
        truth = tuple(rng.integers(40, size=3).tolist())
        result = phasorscope.factorize(
            books[0][truth[0]] * books[1][truth[1]] * books[2][truth[2]], books, seed=trial
        )
        assert (result.verdict, result.indices) == ("solved", truth)


def test_the_default_rule_settles_on_its_solution():
    assert finished("fatigue").branch.column("energy")[-1] < -0.8
