#!/usr/bin/env python
from supportdesk.management.main import main

if __name__ == "__main__":
    main()
