"""A large-eddy model with a multigrid projection."""
