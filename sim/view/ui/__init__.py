"""Text, buttons and the pages made of them."""
