"""Setting the eggs on the pile by hand."""
