"""Sentences and trees in one vector, s = Σ word ⊙ path, which a resonator questions and reads back."""
