"""Conan, "A Dragon on the Marches": three heroes have seven turns to kill the Overlord's Dragon."""
