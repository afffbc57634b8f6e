"""Tangents and adjoints of random programs."""
