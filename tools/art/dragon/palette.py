"""The dragon's colours: cool against the wooden table, and dark under the bright pile."""

from tools.art.colour import linear

HIDE_DARK = linear("#14506e")
HIDE = linear("#1f8496")
HIDE_LIGHT = linear("#5cc2b4")
BELLY = linear("#ecd49a")
MEMBRANE_DARK = linear("#2c1234")
MEMBRANE = linear("#702852")
MEMBRANE_EDGE = linear("#e2684e")
AMBER = linear("#f4b040")
RUST = linear("#c8552c")
IVORY = linear("#f6ecd2")
HORN_ROOT = linear("#b48c54")
BLUSH = linear("#e08c8c")
INK = linear("#101826")
