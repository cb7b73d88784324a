"""Sparse codes: α for the Lie model, and plain sparse coding, I = Φ α, as the baseline."""

import math
from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from .operator import Model, as_reals, best_poses, unit_rows

# λ, for images of unit length: enough to silence chance matches, and too little to cost accuracy.
SPARSITY = 0.01
# Of coordinate descent. It starts near the answer, so a fixed few will do.
SWEEPS = 12
# The share of the baseline's running means that each step keeps. Its batches are large, so it can forget fast.
MEMORY = 0.5


def sparse_code(images: Array, atoms: Array) -> Array:
    """α ≥ 0 that minimizes ½ ‖y − Φα‖² + λ Σ α, for (n, D) images and (K, D) atoms of unit length.

    Coordinate descent from the best single atom, which is near the answer when atoms are alike.
    """
    drive, overlaps = atoms @ images.T - np.float32(SPARSITY), atoms @ atoms.T
    code = np.where(np.arange(len(atoms))[:, None] == drive.argmax(axis=0), np.maximum(drive, 0), 0)
    for _ in range(SWEEPS):
        for atom, overlap in enumerate(overlaps):
            code[atom] = np.maximum(code[atom] + drive[atom] - overlap @ code, 0)
    return code.T


@dataclass(frozen=True)
class Explained:
    poses: Array
    """s: (n, 2)."""
    amounts: Array
    """α: (n, K)."""
    rebuilt: Array
    """W R(s) WᵀΦ α: (n, D)."""


def explain(model: Model, images: Array) -> Explained:
    """For (n, D) images: the best s, and then α as the sparse code of R(−s) Wᵀy in the shapes WᵀΦ."""
    codes = model.analyze(images)
    poses = best_poses(model, codes)
    turns = model.turns(poses)
    amounts = sparse_code(as_reals(codes * turns.conj()), as_reals(model.shapes))
    return Explained(poses, amounts, model.synthesize(amounts @ model.shapes * turns))


def errors(images: Array, rebuilt: Array) -> Array:
    """‖I − Î‖² for images of unit length. Given in fewer coordinates, what those miss counts as error."""
    return 1 + ((rebuilt - 2 * images) * rebuilt).sum(axis=-1)


def decibels(error: float) -> float:
    """Signal to noise, for a mean squared error on images of unit length."""
    # Adding zero turns −0.0 into 0.0.
    return -10 * math.log10(max(error, 1e-6)) + 0.0


@dataclass(frozen=True)
class Baseline:
    atoms: Array
    """(K, D), each of unit length."""
    products: Array
    """The running mean of αᵀy: (K, D)."""
    overlaps: Array
    """The running mean of αᵀα: (K, K)."""

    @classmethod
    def random(cls, count: int, dimension: int, rng: np.random.Generator) -> "Baseline":
        atoms = unit_rows(rng.standard_normal((count, dimension), np.float32))
        return cls(atoms, np.zeros_like(atoms), np.zeros((count, count), np.float32))

    def rebuild(self, images: Array) -> Array:
        return sparse_code(images, self.atoms) @ self.atoms

    def taught(self, images: Array) -> "Baseline":
        """One step of online dictionary learning (Mairal et al.). An unused atom becomes one of the images."""
        code, atoms = sparse_code(images, self.atoms), self.atoms.copy()
        products = MEMORY * self.products + code.T @ images / len(images)
        overlaps = MEMORY * self.overlaps + code.T @ code / len(images)
        for atom, overlap in enumerate(overlaps):
            if overlap[atom] > 1e-5:
                atoms[atom] = unit_rows(atoms[atom] + (products[atom] - overlap @ atoms) / overlap[atom])
            else:
                atoms[atom] = unit_rows(images[atom % len(images)])
        return Baseline(atoms, products, overlaps)
