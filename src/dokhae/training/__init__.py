"""One training loop, and the tasks that supply its batches and losses."""
