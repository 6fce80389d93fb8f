"""The socket that carries a member's turns."""
