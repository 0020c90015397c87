"""The Pict village and the pieces of the Conan scene. Lengths are in mm."""
