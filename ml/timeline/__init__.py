"""From what sources say of an incident to one timeline and its hourly snapshots."""
