"""All that touches Numba's internals, so that an upgrade of Numba concerns only this folder."""
