"""Variants of approved cases, which give the STGNN more to learn from."""
