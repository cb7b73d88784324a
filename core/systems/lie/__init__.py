"""Learning shapes and the transformations that move them, from images alone: I = W R(s) WᵀΦ α."""

SUFFIXES = (".npy", ".npz", "/")
