"""The search for a crew schedule."""
