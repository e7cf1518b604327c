"""Makes docs/results.md and its figures from the summary of the `study` profile."""
