"""The audit trail as a page, a download and an API."""
