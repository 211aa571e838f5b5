"""What a dataset holds, and where a reader fails on it."""
