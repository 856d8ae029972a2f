"""The compiled engine, which does the work of chart.pl in Numba kernels. Begin with chart.py."""
