"""Members ask questions of a cluster while every part of it fails. Run `python -m benchmarks.chaos`."""
