"""What the Spiking workspace solves: random codebooks as Factorize makes them, or letters as Scene does."""
