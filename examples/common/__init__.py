"""What the Python drivers of the examples share."""
