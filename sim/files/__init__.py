"""Where the product's files lie, and how users' files are read and written."""
