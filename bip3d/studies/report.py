"""A comparison as a table for the terminal, as Markdown, as CSV, and as a chart."""

import csv
import io
import re
import statistics
import textwrap

from bip3d.studies.comparison import Comparison, Row
from bip3d.tables import text_table


def as_text(comparison: Comparison) -> str:
    return "\n".join([text_table(_table(comparison)), "", *_remarks(comparison)])


def as_markdown(comparison: Comparison) -> str:
    header, *rows = ([_escaped(cell) for cell in line] for line in _table(comparison))
    lines = [f"| {' | '.join(line)} |" for line in (header, ["---"] * len(header), *rows)]
    return "\n".join([*lines, "", *(f"- {_escaped(remark)}" for remark in _remarks(comparison))])


def as_csv(comparison: Comparison) -> str:
    """Every line repeats its data and the flags, so that it can be read alone."""
    first, file = comparison.rows[0], io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    scores = [f"{name} {kind}" for name in comparison.metrics for kind in ("mean", "sd")]
    writer.writerow(map(_inert, ["variant", *first.settings, *first.data, "seeds", *scores, "minutes", "flags"]))
    for row in comparison.rows:
        numbers = [number for key in comparison.metrics.values() for number in _mean_and_spread(row, key)]
        words = map(_inert, [row.name, *row.settings.values(), *row.data.values()])
        writer.writerow([*words, len(row.runs), *numbers, round(row.minutes, 2), "; ".join(comparison.flags)])
    return file.getvalue().rstrip("\n")


def as_chart(comparison: Comparison) -> bytes:
    """Return a PNG with a panel for each score and one for time: a bar for the mean, and a dot for each seed."""
    import matplotlib
    from matplotlib.figure import Figure

    rows, file = comparison.rows, io.BytesIO()
    panels = {name: [row.values(key) for row in rows] for name, key in comparison.metrics.items()}
    panels["minutes of training"] = [[run.seconds / 60 for run in row.runs] for row in rows]
    with matplotlib.rc_context({"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}):
        figure = Figure((2 + 2.8 * len(panels), min(1.6 + 0.4 * len(rows), 100)), layout="constrained")
        axes = figure.subplots(1, len(panels), sharey=True)
        for axis, (name, values) in zip(axes, panels.items(), strict=True):
            axis.barh(range(len(rows)), [statistics.fmean(seeds or [0]) for seeds in values], color="#9ecae1")
            for place, seeds in enumerate(values):
                axis.plot(seeds, [place] * len(seeds), "o", color="#08519c", markersize=4)
            axis.set_title(name)
        axes[0].set_yticks(range(len(rows)), [row.name for row in rows])
        axes[0].invert_yaxis()
        caption = "\n".join([*comparison.flags, textwrap.fill(_scored_on(comparison), 110)])
        figure.supxlabel(caption, fontsize=9, color="firebrick" if comparison.flags else "dimgray")
        figure.savefig(file, format="png", dpi=120)
    return file.getvalue()


FORMATS = {"text": as_text, "markdown": as_markdown, "csv": as_csv}


def report_files(comparison: Comparison) -> dict[str, bytes]:
    return {
        "comparison.md": f"{as_markdown(comparison)}\n".encode(),
        "comparison.csv": f"{as_csv(comparison)}\n".encode(),
        "comparison.png": as_chart(comparison),
    }


def _table(comparison: Comparison) -> list[list[str]]:
    data = comparison.differing_data
    if comparison.flags:  # Show the split, hash and views too, even where they are equal.
        data = [key for key in comparison.rows[0].data if key in (*data, "split", "hash", "views")]
    table = [["variant", *comparison.rows[0].settings, *data, "seeds", *comparison.metrics, "minutes"]]
    for row in comparison.rows:
        pairs = (_mean_and_spread(row, key) for key in comparison.metrics.values())
        scores = [" ± ".join(f"{number:.3f}" for number in pair if number is not None) or "–" for pair in pairs]
        facts = [*row.settings.values(), *(row.data[key] for key in data)]
        table.append([row.name, *facts, str(len(row.runs)), *scores, f"{row.minutes:.1f}"])
    return table


def _mean_and_spread(row: Row, metric: str) -> tuple[float | None, float | None]:
    values = row.values(metric)
    return statistics.fmean(values) if values else None, statistics.stdev(values) if values[1:] else None


def _scored_on(comparison: Comparison) -> str:
    if comparison.flags:
        return "The table shows what each was scored on."
    data = comparison.rows[0].data
    descriptions = f", descriptions {data['descriptions']}" * bool(data["descriptions"])
    return f"Scored on {data['split']} (hash {data['hash']}{descriptions}), {data['views']} views."


def _remarks(comparison: Comparison) -> list[str]:
    legend = "Mean ± standard deviation over seeds; minutes are those of one run's training steps."
    return [*(comparison.flags or [_scored_on(comparison)]), legend, *comparison.notes]


def _escaped(text: str) -> str:
    """Escape Markdown's symbols. Underscores inside a word have no meaning there, so they stay as they are."""
    return re.sub(r"[\\`*\[\]<>|&~$!]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))


def _inert(text: str) -> str:
    """Quote a cell that starts like a formula, because a spreadsheet would run it."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
