"""Infer a grammar from samples, and improve one."""
