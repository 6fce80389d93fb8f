"""What the desk refuses, and how it paces itself. docs/settings.md lists the limits."""

QUESTION_CHARACTERS = 100_000
CLIENT_ID_CHARACTERS = 100
TITLE_CHARACTERS = 80
TICKET_CHARACTERS = 100
NOTE_CHARACTERS = 2_000  # a hand-over's note, or a rating's reason
PROMPT_NAME_CHARACTERS = 60
PROMPT_CHARACTERS = 4_000
PROMPTS_PER_OWNER = 50
SEARCH_CHARACTERS = 200
SEARCH_WORDS = 10
HAND_OVER_TURNS = 2_000
UNFINISHED_TURNS_PER_MEMBER = 20
QUEUED_TURNS_PER_POOL = 2_000
TRANSCRIPT_CHARACTERS = 150_000
TRANSCRIPT_TURNS = 200
LARGEST_ID = 2**63 - 1

FOLLOW_UP_SECONDS = 1.0  # Foundry stores a reply a moment after it says that the reply is complete
LEASE_SECONDS = 15.0
CHECKPOINT_SECONDS = 3.0
POLL_SECONDS = 1.0
BATCH_SECONDS = 0.1
# After an outage every lease looks expired. The servers that are still alive get this long to renew theirs.
RECOVERY_SECONDS = 5.0
