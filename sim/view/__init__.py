"""The window, the pictures and the video, drawn in metres. Only this and games' views import Panda3D."""
