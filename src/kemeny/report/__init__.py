"""One self-contained page about a consensus, for someone who will never run the tool."""

from kemeny.report.building import build
from kemeny.report.page import Report

__all__ = ["Report", "build"]
