"""Whole files through the pipeline: reading, inspecting, tagging and preprocessing them."""
