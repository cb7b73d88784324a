"""`phasorscope.factorize`"""

from typing import Any, cast

from ..core.builder import experiment_of_arrays
from ..core.engine.run import run_to_end
from ..core.resonator.batch import can_batch, finish_together
from ..core.systems.factorize.arguments import batch_in, contents_of, require_settled
from ..core.systems.factorize.opening import composites_of
from ..core.systems.factorize.system import Factorizer
from .calls import checked_seed, one_thread
from .results import Factorization, batch_of, result_of


def factorize(
    composite: Any, codebooks: Any, history: Any = None, *, labels: Any = None, seed: int = 0, **settings: Any
) -> Factorization:
    """Find the row of each (D, N) codebook whose product is the composite, or the products whose sum it is.

    The arguments are those of `show`, and the result is what `phasorscope solve` gives for the same arrays.
    A (trials, N) composite is searched all at once, without the exhaustive check that can say `no-solution`.
    """
    seed, contents = checked_seed(seed), contents_of(composite, codebooks, history, labels, copy=False)
    batch = None if "composite" in settings else batch_in(contents, composite)
    is_matrix = batch and batch.values.ndim > 1
    with one_thread():
        experiment = experiment_of_arrays(
            contents, settings | ({"composite": "composite[0]"} if is_matrix else {}), seed
        )
        require_settled(experiment.source.problem)
        system = cast(Factorizer, experiment.build())
        if not batch:
            return cast(Factorization, result_of(system.outcome(run_to_end(system, seed))))
    systems = [system.on(*trial) for trial in composites_of(batch, system.problem)]
    if len(systems) > 1 and can_batch(system.settings) and not system.replay:
        states = finish_together(systems, seed)
    else:
        with one_thread():
            states = [run_to_end(each, seed + trial) for trial, each in enumerate(systems)]
    return batch_of([result_of(each.outcome(state)) for each, state in zip(systems, states, strict=True)])
