"""Past events in bulk, from a CSV or Excel table: read, preview, then file."""
