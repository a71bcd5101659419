"""The command as a process of its own."""

import gc


def run() -> None:
    # Imports make many objects and no garbage; searching them takes a fifth of a short run.
    gc.set_threshold(50_000)
    from antloci.cli.main import main

    try:
        main(prog_name="antloci")
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
