"""Each module here has a `rows()` that yields `benches.harness.Row`s."""
