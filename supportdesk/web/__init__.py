"""Pages: sign-in, the workspace and the tenant console."""
