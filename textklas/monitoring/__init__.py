"""Posts or news as labels over time, words, accounts and topics."""

from textklas.monitoring.keywords import write_keywords
from textklas.monitoring.options import MonitorOptions
from textklas.monitoring.page import write_monitor_report
from textklas.monitoring.survey import Survey, monitor

__all__ = ["MonitorOptions", "Survey", "monitor", "write_keywords", "write_monitor_report"]
