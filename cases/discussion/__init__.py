"""Comments on incidents and review items, and questions that go back to the operator."""
