"""Changes that span packages."""
