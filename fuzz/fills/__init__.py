"""Random halo fills."""
