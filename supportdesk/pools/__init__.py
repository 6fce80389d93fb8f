"""Assistants, and the bounded sets of their sessions that a tenant's members share."""
