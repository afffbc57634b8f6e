"""What a mesh adds to programs. Their source, regions and values are worked out with those of grids."""
