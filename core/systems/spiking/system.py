"""What factoring and scene parsing on spikes have in common.

An algebraic system, the host, poses each search and judges its result, but never takes a step of it. The
beliefs in the host's state are decoded from the spikes, so its verifier and its readings apply unchanged.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, Generic, TypeVar

from ...arrays import evolve
from ...engine.contract import Breakpoint, Dice, Intervention, State
from ...engine.frame import Frame
from ...engine.readings import Arrays, Outcome, Variables
from ..resonator.engines import EngineChoice
from ..resonator.network import Network
from .decoding import decoded, locks
from .network import SpikingNetwork
from .readings import Spikes
from .state import Neurons, Tally

# What the algebraic system says of its five stages, which spikes do not go through one by one.
OF_STAGES = ("factor", "stage", "stage input", "stage output")
# Most searches on spikes end within this many.
CYCLES_SHOWN = 32


@dataclass(frozen=True, kw_only=True)
class SpikingState(State):
    neurons: Neurons
    search: Any
    """The host's state, as of the last whole cycle."""


S = TypeVar("S", bound=SpikingState)


class OnSpikes(Generic[S]):
    state_type: type[S]
    borrowed: tuple[type, ...]
    """The host's readings that are passed on as they are."""

    def __init__(self, host: Any, hardware: EngineChoice, *coarser_units: str) -> None:
        self.host, self.hardware = host, hardware
        self.network = SpikingNetwork(host.resonator, hardware)
        first = host.resonator.names[0]
        # Spike times are states of their own, so neither overflow nor an exact repeat is looked for.
        inherited = [p for p in host.profile.breakpoints if p.expression not in ("nan", "period > 0")]
        self.profile = replace(
            host.profile,
            units=("tick", "cycle", *coarser_units),
            iteration_unit="cycle",
            span=CYCLES_SHOWN,
            breakpoints=(
                Breakpoint(f"fired({first!r}, 0)", title="A neuron fires…"),
                *(replace(point, title=in_cycles(point.title)) for point in inherited),
            ),
            watches=(*host.profile.watches, f"rate({first!r})", f"abs(membrane({first!r}, 0))"),
        )

    def start(self, dice: Dice) -> S:
        search = self.host.start(dice)
        neurons = self.network.start(search.network, dice)
        state = self.state_type(neurons=neurons, search=search, closes="cycle", done=search.done)
        return evolve(state, search=self._heard(state))

    def step(self, state: S, dice: Dice) -> S:
        if self._is_hosts_turn(state.search):
            return self._hosts_step(state, dice)
        earlier: Network = state.search.network
        neurons = self.network.tick(state.neurons, earlier.restraints, dice)
        if neurons.tick < neurons.period:
            return evolve(state, neurons=neurons, closes="tick", events=())
        heard, cycle = decoded(self.network, neurons, earlier, closing=True), state.iteration + 1
        return self._judged(
            evolve(
                state,
                neurons=self.network.competed(neurons, heard, dice),
                search=evolve(state.search, network=heard, iteration=cycle, events=()),
                iteration=cycle,
                closes="cycle",
                events=locks(self.network, earlier, heard),
            )
        )

    def intervene(self, state: S, intervention: Intervention | None, dice: Dice) -> S:
        search = self.host.intervene(state.search, intervention, dice)
        neurons = self.network.with_faults(state.neurons, dice)
        if intervention and intervention.action == "perturb":
            neurons = self.network.perturbed(neurons, intervention.amount or 0, dice)
        neurons = self.network.restrained(neurons, search.network.restraints)
        return evolve(state, neurons=neurons, search=search, done=search.done)

    def record(self, state: S) -> Mapping[str, Any]:
        return self.host.record(state.search)

    def observe(self, state: S) -> Frame:
        @cache
        def hosts() -> Frame:
            return self.host.observe(self._heard(state))

        def pass_on(kind: type) -> Any:
            return hosts()[kind]

        spikes = Spikes(self.network, state.neurons, state.search.network, state.iteration)

        def variables() -> Variables:
            # Only what an expression names is decoded, so that a breakpoint on a spike costs next to nothing.
            stale = self.host.observe(state.search)[Variables]
            values = {name: partial(value_of, name) for name in stale.values if name not in OF_STAGES}
            return Variables({**values, **spikes.values()}, {**stale.functions, **spikes.functions()})

        def value_of(name: str) -> Any:
            return hosts()[Variables].values[name]()

        def arrays() -> Arrays:
            named = {name: read for name, read in hosts()[Arrays].named.items() if name not in OF_STAGES}
            return Arrays({**spikes.arrays(), **named})

        return Frame(
            {
                **{kind: partial(pass_on, kind) for kind in self.borrowed},
                Spikes: lambda: spikes,
                Variables: variables,
                Arrays: arrays,
                Outcome: lambda: self._outcome(state),
            }
        )

    def _is_hosts_turn(self, search: Any) -> bool:
        """Whether the next step verifies or poses a search, instead of being a tick."""
        raise NotImplementedError

    def _judged(self, state: S) -> S:
        """After each cycle: whether the search goes on."""
        raise NotImplementedError

    def _outcome(self, state: S) -> Outcome:
        raise NotImplementedError

    def _hosts_step(self, state: S, dice: Dice) -> S:
        search = self.host.step(state.search, dice)
        closes = {"stage": "tick", "iteration": "cycle"}.get(search.closes, search.closes)
        following = evolve(state, search=search, closes=closes, events=search.events, done=search.done)
        if search.network is state.search.network:
            return following
        following = evolve(following, neurons=self.network.start(search.network, dice, state.neurons))
        return evolve(following, search=self._heard(following))

    def _heard(self, state: S) -> Any:
        """The host's state with the beliefs that the last T ticks' spikes stand for."""
        search = state.search
        return evolve(search, network=decoded(self.network, state.neurons, search.network, closing=False))

    def _hosts_outcome(self, state: S, tally: Tally, until: str) -> Outcome:
        """The host's verdict in the words of spikes, with what it has cost."""
        outcome: Outcome = self.host.observe(state.search)[Outcome]
        neurons, faults = state.neurons, faults_in_words(self.hardware)
        cost = f"{tally.spikes:,} spikes and {tally.synaptic_events:,} synaptic events {until}."
        advice = in_cycles(outcome.advice)
        if faults and outcome.verdict in ("searching", "stuck", "partial"):
            advice = f"The hardware has {' and '.join(faults)}, which may be more than it can bear; try milder faults."
        ticking = state.closes == "tick" and neurons.tick < neurons.period
        return replace(
            outcome,
            headline=in_cycles(outcome.headline),
            evidence=(*map(in_cycles, outcome.evidence), cost),
            advice=advice,
            details={**outcome.details, "spikes": tally.spikes, "synaptic_events": tally.synaptic_events},
            position=f"tick {neurons.tick} of {neurons.period}" if ticking else "",
        )


def in_cycles(text: str) -> str:
    return text.replace(" iteration", " cycle").replace("Iteration", "Cycle")


def faults_in_words(hardware: EngineChoice) -> list[str]:
    phrases = (
        (hardware.ticks < 8, f"only {hardware.ticks} ticks a cycle"),
        (hardware.jitter, f"jitter of {hardware.jitter:g} cycle"),
        (hardware.dropped, f"{hardware.dropped:.0%} of its spikes dropped"),
        (hardware.dead, f"{hardware.dead:.0%} of its neurons dead"),
        (0 < hardware.weight_bits < 4, f"{hardware.weight_bits}-bit weights"),
    )
    return [phrase for applies, phrase in phrases if applies]
