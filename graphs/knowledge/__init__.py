"""Each organisation's graph of approved facts, kept in SQL and copied to Neo4j."""
