"""Tenants, their people, and who may act as whom."""
