"""How all figures look. The colours stay distinct under the common kinds of colour blindness."""

from termtide.files import read_data

INK = "#1c2b33"
MUTED = "#5b6b73"
FAINT = "#b9c4c9"
GRID = "#e8ecee"
BLUE = "#14688f"
PALE_BLUE = "#a9cfe0"
RED = "#cf4a1c"
SAND = "#f6efdc"

SERIES = [BLUE, RED, "#009e73", "#e69f00", "#7b4fa3", "#56b4e9", "#cc79a7", "#3d3d3d"]
"""For series in no order: Okabe and Ito's hues, the darkest first."""
BLUES = ["#0b3c5d", "#2a7fad", "#7db8d6", "#c3dfec"]
"""For four ranked classes, the highest first."""

STATES = {
    "emerging": RED,
    "growing": "#e69f00",
    "steady": BLUE,
    "fading": "#7b4fa3",
    "past": MUTED,
    "too few": FAINT,
}

_TIDE = ["#12305a", "#5a3a9c", "#a8347f", "#db5340", "#ee8f1f", "#d9b81c"]
"""From dark to light, so that the order shows without the hues too."""

CONFIG = read_data("report/figures/theme")


def colours_in_time(count: int) -> list[str]:
    """Colours that run from early to late, for clusters and eras."""
    colours = []
    for index in range(count):
        place = index / max(count - 1, 1) * (len(_TIDE) - 1)
        below = min(int(place), len(_TIDE) - 2)
        early, late = (bytes.fromhex(colour[1:]) for colour in _TIDE[below : below + 2])
        mixed = (round(a + (b - a) * (place - below)) for a, b in zip(early, late, strict=True))
        colours.append(f"#{bytes(mixed).hex()}")
    return colours
