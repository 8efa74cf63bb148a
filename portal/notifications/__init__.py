"""Telling people that something waits for them: in the portal, and by email when that is configured."""
