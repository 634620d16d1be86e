"""Numba kernels: arrays in, arrays out, no I/O.

Kernels check no bounds, so callers validate everything first. They release the GIL and leave threading to the engine.
"""
