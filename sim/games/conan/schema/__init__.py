"""The keys of a Conan scene."""
