"""The hosted agent that is deployed to Foundry. It imports nothing from the rest of Supportdesk."""
