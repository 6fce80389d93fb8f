"""The parts of `supportdesk init`."""
