"""The simulated user, the learners and evaluation. numba loads only when there is work for it."""

from dlgkit.learning.evaluation import baselines, evaluate
from dlgkit.learning.scores import Score
from dlgkit.learning.training import Progress, Training, train
from dlgkit.learning.training_loop import Point

__all__ = ["Point", "Progress", "Score", "Training", "baselines", "evaluate", "train"]
