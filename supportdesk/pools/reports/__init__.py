"""What pools did and what it cost."""
