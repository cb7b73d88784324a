"""The capacity lab: a sweep over many factorizations, or a race of several rules on one of them."""
