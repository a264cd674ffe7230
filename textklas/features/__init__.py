"""From tokens to matrices: n-gram keys, their counts and their weights."""
