"""Asking a language model for facts, and checking what it says."""
