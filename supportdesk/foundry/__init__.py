"""The only code that calls Foundry. It knows nothing of Django."""
