"""Signing in with Microsoft Entra."""
