"""Seeds a large made-up installation and times everything in it. docs/performance.md gives the method."""
