"""Servers on loopback that stand in for a Messages API and for Agora, in tests and benchmarks."""
