"""Turns any colour into an accent that can be read, on light pages and on dark ones."""

from typing import NamedTuple

READABLE = 4.5  # the contrast that WCAG's level AA asks of small text
STEPS = 50


class Theme(NamedTuple):
    """As in base.css."""

    surface: str
    backgrounds: tuple[str, ...]  # the others on which the accent is written
    opposite: str  # an accent that can't be read is moved towards this
    tint: float  # the accent's share in its soft background


LIGHT = Theme("#ffffff", ("#f8f6f2", "#f0ede7"), "#000000", 0.1)
DARK = Theme("#1e1d29", ("#14131b", "#2a2937"), "#ffffff", 0.12)


class Palette(NamedTuple):
    accent: str
    soft: str
    on_accent: str


def palette(colour: str, theme: Theme) -> Palette:
    """The accent is as near to the colour as it can be while it stands out from every background."""
    soft = _mixed(theme.surface, colour, theme.tint)
    backgrounds = (theme.surface, soft, *theme.backgrounds)
    shades = (_mixed(colour, theme.opposite, step / STEPS) for step in range(STEPS + 1))
    accent = next(shade for shade in shades if all(contrast(shade, other) >= READABLE for other in backgrounds))
    return Palette(accent, soft, theme.surface)


def contrast(first: str, second: str) -> float:
    """WCAG's ratio, from 1 for equal colours to 21 for black and white."""
    darker, lighter = sorted(map(_luminance, (first, second)))
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(colour: str) -> float:
    """Undoes sRGB's gamma, and weighs each channel by how bright it looks."""
    shares = (channel / 255 for channel in _channels(colour))
    red, green, blue = (share / 12.92 if share <= 0.04045 else ((share + 0.055) / 1.055) ** 2.4 for share in shares)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def _mixed(base: str, added: str, share: float) -> str:
    pairs = zip(_channels(base), _channels(added), strict=True)
    return "#" + bytes(round(old + share * (new - old)) for old, new in pairs).hex()


def _channels(colour: str) -> bytes:
    return bytes.fromhex(colour.removeprefix("#"))
