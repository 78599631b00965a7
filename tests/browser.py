"""Fixtures that drive a real Chromium."""
