"""The mouse and keys, and the controls that games make of them."""
