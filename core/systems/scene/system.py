"""Parsing a scene: resonate until the winners hold, verify them against the pixels, explain away, repeat."""

from collections.abc import Mapping
from functools import lru_cache, partial
from typing import Any

import numpy as np

from ...arrays import Array, evolve
from ...engine.contract import Breakpoint, Dice, Event, Factor, Intervention, Profile
from ...engine.frame import Frame
from ...vectors.algebra import unit_rms
from ..resonator import tools, views
from ..resonator.network import Network, Resonator, Restraints, winners
from .accounting import GOOD, Accountant
from .colors import RGB, visible_colors
from .composition import Problem, position_label
from .encoding import COLOR, SHAPE, Encoding, X, Y
from .evidence import Evidence
from .fitting import Fitter, Freedom
from .painting import Placed
from .readings import SceneReadings, pictures_of
from .settings import SceneSettings
from .state import Account, SceneState

ORDER = (X, Y, COLOR, SHAPE)
# A search is verified when all winners have held for this many updates, or at the latest after so many iterations.
HOLD, LONGEST_SEARCH = 3, 30


class SceneParser:
    state_type = SceneState

    def __init__(self, settings: SceneSettings, problem: Problem) -> None:
        self.settings, self.problem = settings, problem
        self.evidence = evidence = Evidence(problem)
        colors = visible_colors(settings.colors, evidence.background)
        self.pictures = lru_cache(2)(partial(pictures_of, self))
        self.encoding = encoding = Encoding(
            problem.pixels.shape[:2],
            problem.shapes,
            np.array(list(colors.values()), np.float32) - evidence.background,
            settings.bandwidth,
            settings.whitening and not settings.pose,
            evidence.noise,
        )
        self.fitter = self._fitter(colors)
        self.accountant = Accountant(self.fitter)
        rows, columns = (
            tuple(position_label(problem, index - origin) for index in range(side))
            for side, origin in zip(encoding.canvas, encoding.origin, strict=True)
        )
        factors = (
            Factor("shape", "p", problem.shapes.names, pictures=problem.shapes.masks),
            Factor("color", "c", tuple(colors), swatches=np.array(list(colors.values()), np.float32)),
            Factor("x", "x", columns),
            Factor("y", "y", rows),
        )
        self.resonator = self._resonator(factors)
        self.profile = Profile(
            units=("stage", "factor", "iteration", "object"),
            gauge=views.ENERGY,
            span=16,
            factors=self.resonator.factors,
            tools=tools.TOOLS,
            breakpoints=(
                *views.BREAKPOINTS,
                Breakpoint('"accept" in events', title="An object is accepted"),
                Breakpoint('"reject" in events', title="A proposal is rejected"),
            ),
            watches=("explained", 'margin["shape"]', 'sim(estimate["shape"], code("shape", 0))'),
        )

    def _fitter(self, colors: dict[str, RGB]) -> Fitter:
        return Fitter(self.evidence, colors)

    def _resonator(self, factors: tuple[Factor, ...]) -> Resonator:
        return Resonator(
            factors, self.encoding.codebooks, self.settings, order=ORDER, signed=self.settings.rectify
        )

    def start(self, dice: Dice) -> SceneState:
        account = Account()
        nothing_there = not self.evidence.explain(()).leftover.any()
        return SceneState(network=self._fresh_network(account, dice, None, attend=False), done=nothing_there)

    def step(self, state: SceneState, dice: Dice) -> SceneState:
        # Without normalization the estimates overflow, which is a result and no error.
        with np.errstate(all="ignore"):
            if state.next == "begin":
                return self._begun(state, dice)
            if state.next == "verify":
                return self._verified(state, dice)
            network, closes, events = self.resonator.advance(state.network, dice)
        if closes != "iteration":
            return evolve(state, network=network, closes=closes, events=events)
        iteration = state.iteration + 1
        over = (
            min(belief.held for belief in network.beliefs) >= HOLD
            or iteration - state.search_from >= LONGEST_SEARCH
            or iteration >= state.budget_from + self.settings.max_iterations
        )
        return evolve(
            state,
            network=network,
            closes=closes,
            events=(),
            iteration=iteration,
            next="verify" if over else "resonate",
        )

    def intervene(self, state: SceneState, intervention: Intervention | None, dice: Dice) -> SceneState:
        if intervention:
            with np.errstate(all="ignore"):
                network = tools.intervene(self.resonator, state.network, intervention, dice)
            state = evolve(state, network=network, next="resonate" if state.next == "verify" else state.next)
        if state.done and self.evidence.explain(state.account.objects).leftover.any():
            state = evolve(state, done=False, next="begin", exhausted=False, budget_from=state.iteration)
        return state

    def record(self, state: SceneState) -> Mapping[str, Any]:
        return views.record(self.resonator, state.network)

    def observe(self, state: SceneState) -> Frame:
        return SceneReadings(self, state).frame()

    def proposal(self, network: Network) -> Placed:
        """The object that the winners describe."""
        shape, color, x, y = winners(network)[:4]
        name = self.resonator.factors[COLOR].labels[color]
        return Placed(
            shape, name, x - self.encoding.origin[1], y - self.encoding.origin[0], self.fitter.colors[name]
        )

    def _begun(self, state: SceneState, dice: Dice) -> SceneState:
        attend = self.settings.attention and bool(state.attempt or state.account.setbacks)
        network = self._fresh_network(state.account, dice, state.network.restraints, attend)
        events = (Event("restart", "a poor fit: another start"),) if state.attempt else ()
        return evolve(
            state,
            network=network,
            next="resonate",
            closes="stage",
            events=events,
            search_from=state.iteration,
        )

    def _fresh_network(
        self, account: Account, dice: Dice, restraints: Restraints | None, attend: bool
    ) -> Network:
        residual = self.evidence.explain(account.objects).residual
        if account.dismissed:
            residual = residual * self.accountant.open_area(account)
        composite = unit_rms(self.encoding.encode(residual))
        spot = self.accountant.salient_spot(account, dice) if attend else None
        if spot is None:
            return self.resonator.start(composite, dice, restraints)
        priors: list[Array | None] = [None] * len(self.resonator.factors)
        spread = self.problem.shapes.size * dice.rng.uniform(0.04, 0.12)
        for factor, middle, side in zip(
            (Y, X), spot + self.encoding.origin, self.encoding.canvas, strict=True
        ):
            distance = (np.arange(side) - middle) / max(spread, 0.5)
            priors[factor] = np.exp(-0.5 * np.minimum(distance**2, 50)).astype(np.float32)
        network = self.resonator.start(composite, dice, restraints, priors)
        beliefs = tuple(
            evolve(belief, winner=int(belief.weights.argmax())) if prior is not None else belief
            for belief, prior in zip(network.beliefs, priors, strict=True)
        )
        # Ask what is there before asking where, or the mean shape would pull the place back to the last mistake.
        return evolve(network, beliefs=beliefs, turn=ORDER.index(COLOR))

    def _verified(self, state: SceneState, dice: Dice) -> SceneState:
        account, proposal = state.account, self.proposal(state.network)
        fit = self.fitter.fit(proposal, account.objects, self._freedom(state.network.restraints))
        # Two starts that agree will not be bettered by a third: the neighbors are what spoils this fit.
        is_good = self.accountant.is_plausible(fit, GOOD) or (
            fit == state.candidate and self.accountant.is_plausible(fit)
        )
        if state.candidate and not is_good:
            fit = min(
                state.candidate,
                fit,
                key=lambda fit: (not self.accountant.is_plausible(fit), fit.placed.misfit),
            )
        exhausted = state.iteration >= state.budget_from + self.settings.max_iterations
        if not is_good and not exhausted and state.attempt + 1 < self.settings.starts:
            return evolve(
                state, next="begin", closes="iteration", events=(), attempt=state.attempt + 1, candidate=fit
            )

        # What the user has clamped or knocked out must not be undone by refitting.
        restraints = state.network.restraints
        free = self.settings.refine and not any(
            part is not None for part in (*restraints.clamps, *restraints.allowed)
        )
        freedom = Freedom(np.full(len(self.problem.shapes.names), free), free, free, free, free, free)
        account, decision = self.accountant.decide(account, fit, freedom)
        account, done, events = self.accountant.review(account, freedom, dice)
        if exhausted and not done:
            account = self.accountant.closed(account, freedom)
        return evolve(
            state,
            account=account,
            next="begin",
            closes="object",
            events=(decision, *events),
            attempt=0,
            candidate=None,
            done=done or exhausted,
            exhausted=exhausted and not done,
        )

    def _freedom(self, restraints: Restraints) -> Freedom:
        free = [
            self.settings.refine and clamp is None and (allowed is None or factor == SHAPE)
            for factor, (clamp, allowed) in enumerate(zip(restraints.clamps, restraints.allowed, strict=True))
        ]
        allowed = restraints.allowed[SHAPE]
        shapes = np.full(len(self.problem.shapes.names), free[SHAPE]) & (True if allowed is None else allowed)
        return Freedom(shapes, free[X], free[Y], free[COLOR], *free[4:])
