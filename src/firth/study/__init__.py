"""From topics to findings."""
