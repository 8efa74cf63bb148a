"""The paper's four experiments (its section 4) on any terminal, with bootstrap intervals."""
