"""Draws the headline ratios as an SVG bar chart."""

from html import escape

from benches import table
from benches.harness import Result

# The background is the page's, so every colour has to read on white and on near-black.
INK, BAR = "#737d88", "#2f81f7"
WIDTH, LABELS, LONGEST_BAR = 850, 440, 340
TOP, STEP, BAR_HEIGHT = 44, 28, 18


def draw(results: list[Result]) -> str:
    bars = sorted((r.row.headline, r.ratio) for r in results if r.row.headline and r.ratio)[::-1]
    scale = LONGEST_BAR / max(1, *(ratio for _, ratio in bars))
    bottom = TOP + STEP * len(bars)
    title = "How many times faster onrecord is"
    shapes = [f'<text x="{LABELS}" y="22" font-weight="600" font-size="16">{title}</text>']
    for index, (label, ratio) in enumerate(bars):
        top = TOP + STEP * index
        baseline = top + BAR_HEIGHT - 4
        length = ratio * scale
        shapes += [
            f'<text x="{LABELS - 12}" y="{baseline}" text-anchor="end">{escape(label)}</text>',
            f'<rect x="{LABELS}" y="{top}" width="{length:.1f}" height="{BAR_HEIGHT}" rx="2" '
            f'fill="{BAR}"/>',
            f'<text x="{LABELS + max(length, scale) + 8:.1f}" y="{baseline}" font-weight="600">'
            f"{table.ratio(ratio)}</text>",
        ]
    even = f"{LABELS + scale:.1f}"
    shapes += [
        f'<path d="M{even} {TOP - 8}V{bottom}" stroke="{INK}" stroke-dasharray="3 3"/>',
        f'<text x="{even}" y="{bottom + 16}" text-anchor="middle" font-size="12">as fast</text>',
    ]
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 26}" '
        f'width="{WIDTH}" role="img" aria-label="{title}" fill="{INK}" '
        'font-family="Helvetica, Arial, sans-serif" font-size="14">'
    )
    return "\n".join([opening, *shapes, "</svg>\n"])
