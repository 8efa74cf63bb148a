"""Reading an incident's sources with rules and, where an organisation has one, a language model."""
