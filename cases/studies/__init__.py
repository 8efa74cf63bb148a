"""Studies of a terminal under many incidents, and the playbooks saved from them."""
