"""What a column's cells leave in doubt. `kb.dictionary.asking` puts these questions together."""
