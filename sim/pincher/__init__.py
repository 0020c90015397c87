"""What pincher games share: the pile's geometry, grips, scripted motion and the mouse's controller."""
