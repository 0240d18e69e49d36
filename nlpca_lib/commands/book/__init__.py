"""The executed chapters as an HTML book that opens from disk, and as one PDF."""

from .pdf import build_pdf, find_chromium
from .site import build_book

__all__ = ["build_book", "build_pdf", "find_chromium"]
