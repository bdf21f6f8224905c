"""Controls above a view that follows them."""

from typing import Any

from contextlab.course.parts import Explorer, View
from contextlab.simulation import InputError

from .controls import Controls
from .frame import box
from .memory import Memory
from .view import ViewWidget


class ExplorerWidget:
    def __init__(
        self, explorer: Explorer, spec: dict[str, Any] | None, opening: View, memory: Memory | None = None
    ) -> None:
        """Typed text comes back. The other controls open at their defaults, from which the lesson's steps start."""
        self._explorer, self.view = explorer, opening
        self.controls = Controls(explorer.controls)
        self.display = ViewWidget(spec, opening)
        self.controls.on_change(self._update)
        typed = [control.name for control in explorer.controls if control.kind == "text"]
        if memory and typed:
            if last := memory.last:
                self.controls.restore(last.value)
            for name in typed:
                self.controls.widgets[name].observe(
                    lambda _: memory.draft({each: self.controls.values[each] for each in typed}), "value"
                )
        self.box = box(
            "Explore" if explorer.controls else "Figure", [*self.controls.widgets.values(), self.display]
        )

    def _update(self) -> None:
        try:
            self.view = self._explorer.view(**self.controls.values)
        except InputError as error:  # in a callback it would vanish, and leave the old picture standing
            self.view = View(str(error), {name: [] for name in self.view.data})
        self.display.show(self.view)
