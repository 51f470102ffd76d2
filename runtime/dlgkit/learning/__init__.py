"""The simulated user, the learners and evaluation. numba loads only when there is work for it."""

from dlgkit.learning.evaluation import Score, baselines, evaluate
from dlgkit.learning.training import Point, Progress, Training, train

__all__ = ["Point", "Progress", "Score", "Training", "baselines", "evaluate", "train"]
