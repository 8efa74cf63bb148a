"""An incident's timeline and snapshots."""
