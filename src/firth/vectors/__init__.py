"""Word vectors: counted, trained, queried and exchanged with other tools."""
