"""Labelling by hand: which text to ask next, keeping the answers, and agreement between people."""
