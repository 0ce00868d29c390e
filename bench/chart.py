"""Draws each source's speed-up and instruction count, beside LLVM's, as SVG."""

from collections.abc import Iterator, Sequence
from html import escape

from figures import Row
from tables import by_source, instruction_ratio, speedup

WIDTH = 760
TOP = 44
ROW_HEIGHT = 28
BAR_HEIGHT = 18
NAME_END = 86
STYLE = """text { font: 13px sans-serif; fill: #24292f }
.title { font-weight: bold } .note { font-size: 11px; fill: #57606a }
line { stroke: #24292f; stroke-dasharray: 3 3 }"""


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {attributes}>{escape(words)}</text>'


def baseline(index: int) -> float:
    return TOP + index * ROW_HEIGHT + BAR_HEIGHT - 4


def panel(left: int, width: int, title: str, ratios: Sequence[float], digits: int,
          colour: str) -> Iterator[str]:
    """Bars from zero, with a line where LLVM's would end."""
    scale = width / max(1, *ratios)
    yield text(left, TOP - 18, title, 'class="title"')
    for index, ratio in enumerate(ratios):
        yield (f'<rect x="{left}" y="{TOP + index * ROW_HEIGHT}" width="{ratio * scale:.1f}" '
               f'height="{BAR_HEIGHT}" fill="{colour}"/>')
        yield text(left + max(ratio, 1) * scale + 6, baseline(index), f"{ratio:.{digits}f}×")
    x, bottom = left + scale, TOP + len(ratios) * ROW_HEIGHT
    yield f'<line x1="{x:.1f}" x2="{x:.1f}" y1="{TOP - 6}" y2="{bottom - 4}"/>'
    yield text(x, bottom + 10, "LLVM 22", 'class="note" text-anchor="middle"')


def draw(rows: Sequence[Row]) -> str:
    sources = by_source(rows)
    height = TOP + len(sources) * ROW_HEIGHT + 24
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        f'viewBox="0 0 {WIDTH} {height}">',
        f"<style>{STYLE}</style>",
        '<rect width="100%" height="100%" fill="white"/>',
        *(text(NAME_END, baseline(index), source, 'text-anchor="end"')
          for index, source in enumerate(sources)),
        *panel(NAME_END + 10, 320, "Compile speed (more is better)",
               [speedup(each) for each in sources.values()], 1, "#54aeff"),
        *panel(490, 200, "Instructions (fewer is better)",
               [instruction_ratio(each) for each in sources.values()], 2, "#afb8c1"),
        "</svg>\n",
    ])
