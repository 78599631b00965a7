"""Validate, publish and maintain a `.pensieve/` folder of linked Markdown."""

__version__ = "0.1.0"
