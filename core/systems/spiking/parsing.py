"""Parsing a scene on spikes. The host checks each result against the pixels, and presents what is left."""

from dataclasses import dataclass
from typing import Any

from ...arrays import evolve
from ...engine.displays import Activations, Landscapes, Wheels
from ...engine.readings import Outcome
from ..resonator.engines import Build
from ..scene.readings import Overlays
from ..scene.settings import SceneSettings
from ..scene.state import SceneState
from .decoding import cycles_held
from .system import OnSpikes, SpikingState

# In cycles. A change takes about two to go round the network, so a shorter hold proves nothing.
HOLD = 5
# Winners that still change after this many are checked against the pixels as they are.
LONGEST_SEARCH = 30


@dataclass(frozen=True, kw_only=True)
class ParsingState(SpikingState):
    search: SceneState


class SpikingParser(OnSpikes[ParsingState]):
    state_type = ParsingState
    borrowed = (Activations, Wheels, Landscapes, Overlays)

    def __init__(self, algebraic: Build, settings: SceneSettings, problem: Any) -> None:
        # In a random mixture of positions the fine detail is faint noise, which spikes would send at full strength.
        # In an even one it is silent, and the search goes from coarse to fine.
        even = settings.model_copy(update={"start": "superposition"})
        super().__init__(algebraic(even, problem), settings, "object")
        self.settings = settings

    def _is_hosts_turn(self, search: SceneState) -> bool:
        return search.next != "resonate"

    def _judged(self, state: ParsingState) -> ParsingState:
        search, cycle = state.search, state.iteration
        held = cycles_held(search.network)
        spent = cycle >= search.budget_from + self.settings.max_iterations
        if held < HOLD and cycle < search.search_from + LONGEST_SEARCH and not spent:
            return state
        if held:
            return evolve(state, search=evolve(search, next="verify"))
        # Silence proposes nothing, so there is nothing for the pixels to confirm.
        attempt = search.attempt + 1
        if not spent and attempt < self.settings.starts:
            return evolve(state, search=evolve(search, next="begin", attempt=attempt))
        return evolve(state, search=evolve(search, next="begin", done=True, exhausted=spent), done=True)

    def _outcome(self, state: ParsingState) -> Outcome:
        return self._hosts_outcome(state, state.neurons.tally, "in all" if state.done else "so far")
