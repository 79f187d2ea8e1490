"""Written by tests/benchmarks/fit_gate.py: a constant, then a weight for each of gate.Features."""

KEYWORD = (-5.4, 2.44, -5.34, 3.1, 0.81, 2.68, 3.24, 1.38, -0.99, -2.73, -0.24, 0.0)
SEMANTIC = (-6.26, 1.69, -3.21, 3.13, 0.44, 2.39, 1.74, 0.75, -0.69, -1.8, -0.41, 5.68)
