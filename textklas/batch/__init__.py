"""Whole files through the pipeline: inspecting, tagging and preprocessing them."""
