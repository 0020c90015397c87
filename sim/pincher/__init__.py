"""What pincher games share: finding grips, aiming by mouse, and telling what the jaws hold."""
