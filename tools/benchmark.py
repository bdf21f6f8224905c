"""Two ratios, each from one run: repaint against Altair's offline JupyterChart, and simulation time by size."""

import statistics
import tempfile
import timeit
from pathlib import Path

import nbformat
from lab_driver import command, lab, offline_page, open_notebook

from contextlab.simulation import Session

# The same explorer of lesson 00, with the same controls, rows and chart, drawn in both ways.
OURS = """from contextlab.widgets import Lesson
Lesson("00").explore("question")"""
THEIRS = """import altair as alt, ipywidgets
from contextlab.course.catalogue import find_lesson
from contextlab.widgets.controls import Controls
alt.JupyterChart.enable_offline()
explorer = find_lesson("00").parts["question"]
controls, chart = Controls(explorer.controls), explorer.chart()
def drawn():
    return chart.properties(datasets=explorer.view(**controls.values).data)
live = alt.JupyterChart(drawn(), embed_options={"renderer": "svg"})
controls.on_change(lambda: setattr(live, "chart", drawn()))
ipywidgets.VBox([*controls.widgets.values(), live])"""

# From the key press to the first frame in which the chart's text has changed.
REPAINT_MS = """async ([cell, key]) => {
    const box = document.querySelectorAll(".jp-CodeCell")[cell];
    const text = () => box.querySelector("svg.marks")?.textContent;
    const before = text(), start = performance.now();
    box.querySelector(".noUi-handle").dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    while (!text() || text() === before) {
        if (performance.now() - start > 30000) throw new Error("the chart did not change");
        await new Promise(requestAnimationFrame);
    }
    return performance.now() - start;
}"""


def repaint_ms() -> list[float]:
    with (
        tempfile.TemporaryDirectory() as home,
        lab(Path(home)) as address,
        offline_page(height=1600) as (page, _),
    ):
        notebook = nbformat.v4.new_notebook(
            cells=[nbformat.v4.new_code_cell(code) for code in (OURS, THEIRS)]
        )
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, Path(home) / "contextlab" / "benchmark.ipynb")
        open_notebook(page, address, "benchmark.ipynb")
        command(page, "notebook:run-all-cells")
        page.wait_for_function("document.querySelectorAll('svg.marks').length === 2")
        times: list[list[float]] = [[], []]
        for key in ["End", "Home"] * 15:
            for cell in (0, 1):
                page.wait_for_timeout(300)
                times[cell].append(page.evaluate(REPAINT_MS, [cell, key]))
    return [statistics.median(each) for each in times]


def simulation_ms(requests: int) -> float:
    return min(timeit.repeat(lambda: Session().work(requests), number=1, repeat=15)) * 1000


if __name__ == "__main__":
    small, large = simulation_ms(1_000), simulation_ms(10_000)
    print(f"1,000 requests: {small:.1f} ms; 10,000: {large:.1f} ms; ratio {large / small:.1f} (at most 12)")
    ours, theirs = repaint_ms()
    print(
        f"Slider to repaint: {ours:.0f} ms; JupyterChart: {theirs:.0f} ms; ratio {ours / theirs:.2f} (at most 0.5)"
    )
