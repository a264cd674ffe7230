"""What a label is. A new kind of label is one module and one row of this table."""

from textklas.tasks.base import Task
from textklas.tasks.label_columns import LabelColumns
from textklas.tasks.one_label import OneLabel
from textklas.tasks.several_labels import SeveralLabels

__all__ = ["TASKS", "LabelColumns", "OneLabel", "SeveralLabels", "Task"]

TASKS: dict[str, type[Task]] = {task.name: task for task in (OneLabel, SeveralLabels, LabelColumns)}
