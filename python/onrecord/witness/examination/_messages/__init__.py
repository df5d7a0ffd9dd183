"""Questioning models over a Messages API."""
