"""Compare grammar inference tools on a whole benchmark.

A subject is one language of the benchmark. A run is one grammar that a tool inferred for a subject.
A tool may have several runs on each subject, for example with different seeds.
"""
