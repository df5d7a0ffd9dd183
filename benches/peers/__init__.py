"""What onrecord is timed against, one module for each library."""
