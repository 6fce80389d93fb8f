"""Made-up tenants and people for `supportdesk demo`."""
