"""An SVG bar chart of how many times as fast as transformers.js each job is."""

from html import escape

from bench.figures import number
from bench.sides import PEER

WIDTH, LEFT, RIGHT, TOP, ROW, BAR = 860, 370, 60, 64, 30, 18
STYLE = """
text { font: 13px system-ui, sans-serif; fill: #1f2328; dominant-baseline: middle }
.title { font-size: 16px; font-weight: 600 } .label { text-anchor: end } .quiet { fill: #59636e }
.met { fill: #3b82c4 } .missed { fill: #e0913a } .spread { stroke: #1f2328 }
.target { stroke: #1f2328; stroke-width: 3 } .level { stroke: #59636e; stroke-dasharray: 3 3 }
"""


def draw_chart(figures):
    leads = [figure for figure in figures if figure.judged == "lead" and figure.other_name == PEER]
    most = max([1, *(value for figure in leads for value in (*figure.score_by_run(), figure.target or 0))])
    height = TOP + ROW * len(leads) + 12

    def x(value):
        return round(LEFT + (WIDTH - LEFT - RIGHT) * value / most, 1)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" role="img">',
        f'<style>{STYLE}</style><rect width="100%" height="100%" fill="#fff"/>',
        f'<text class="title" x="16" y="20">Inkhorn: times as fast as {PEER}</text>',
        '<text class="quiet" x="16" y="42">Bar: median, orange if short of the target. '
        "Thin line: range of the runs. Thick mark: target. Dashed: level.</text>",
    ]
    for index, figure in enumerate(leads):
        parts += _bar(figure, x, TOP + ROW * index + ROW // 2)
    parts.append(f'<path class="level" d="M{x(1)} {TOP}V{height - 12}"/></svg>\n')
    return "\n".join(parts)


def _bar(figure, x, y):
    runs, colour = figure.score_by_run(), "missed" if figure.met is False else "met"
    yield f'<text class="label" x="{LEFT - 10}" y="{y}">{escape(figure.label)}</text>'
    yield f'<path class="{colour}" d="M{LEFT} {y - BAR // 2}H{x(figure.score())}v{BAR}H{LEFT}z"/>'
    yield f'<path class="spread" d="M{x(min(runs))} {y}H{x(max(runs))}"/>'
    if figure.target:
        yield f'<path class="target" d="M{x(figure.target)} {y - BAR // 2 - 3}v{BAR + 6}"/>'
    yield f'<text x="{x(max(*runs, figure.target or 0, 1)) + 8}" y="{y}">{number(figure.score())}×</text>'
