"""The Rapier back end. Rapier's units, handles and workarounds go no farther than this package."""
