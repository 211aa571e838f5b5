"""Questions that do not ask for a span in the usual way: choices, blanks, and yes or no."""
