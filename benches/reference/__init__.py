"""The witness format in tuned pure Python: the benchmarks' baseline and the tests' oracle."""
