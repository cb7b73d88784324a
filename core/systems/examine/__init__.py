"""Examining a user's own problem and run. They open in the Factorize family.

`opening` leads from arrays to a `case`, in three parts:

- What each array is: `roles`, `composite`, `books`, `orientation`, `values`, `labels`, `history` and `uses`.
- What the codebooks are like: `survey` and `grids`.
- What their run did: `loops`, `review` and `ending`.

`system` then plays their run (`replay`) beside our own search (`explaining`), and `report` speaks of both.
"""
