"""What every compiled stage is built from: strings as one buffer, hashing, and look-up tables."""
