"""The knowledge graph as people use it: building it from approved triples, curating it, and exploring it."""
