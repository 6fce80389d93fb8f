from argparse import ArgumentParser

from .cli import add_arguments, run

if __name__ == "__main__":
    parser = ArgumentParser(prog="python -m supportdesk.emulator", description="Run a local Foundry.")
    add_arguments(parser)
    run(vars(parser.parse_args()))
