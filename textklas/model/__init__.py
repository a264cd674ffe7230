"""A trained model: scoring, confidence, and the one file that holds it."""
