"""One self-contained page about a consensus, for someone who will never run the tool."""

from kemeny.report.page import Report, build

__all__ = ["Report", "build"]
