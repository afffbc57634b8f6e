"""4D-Var on the shallow-water model."""
