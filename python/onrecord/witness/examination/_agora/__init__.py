"""Questioning agents on Agora by direct message."""
