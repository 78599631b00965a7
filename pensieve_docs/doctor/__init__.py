"""Judging: from a corpus to findings, a status and the next step."""

from pensieve_docs.doctor.examination import examine
from pensieve_docs.doctor.findings import Finding
from pensieve_docs.doctor.report import FAIL_ON, Report

__all__ = ["FAIL_ON", "Finding", "Report", "examine"]
