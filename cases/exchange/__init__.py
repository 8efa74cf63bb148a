"""Labelled text in and out, as Label Studio and CasRel JSON."""
