"""The console pages that shape agents' work: the review list, actions and the helpdesk link."""
