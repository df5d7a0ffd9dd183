"""The formats in tuned pure Python, and invented corpora: for the tests and benchmarks alike."""
