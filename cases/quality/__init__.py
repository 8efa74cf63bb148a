"""How well review is going: agreement, throughput, backlog, and how good each extractor is."""
