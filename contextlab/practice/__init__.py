"""The practice terminal: commands, missions and the picture of the window. docs/terminal.md is its manual."""

from .mission import Action, Choice, Measure, Mission, Scene
from .moment import Moment
from .play import Play

__all__ = ["Action", "Choice", "Measure", "Mission", "Moment", "Play", "Scene"]
