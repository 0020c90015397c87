"""Turns clicks on the table into actions. Needs no Panda3D."""
