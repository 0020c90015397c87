"""The window, the pictures and the video. Alone imports Panda3D; draws in metres."""
