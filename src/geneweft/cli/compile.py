from ..pipeline import compiling


def compile() -> None:
    """Compile every routine now, for a container image or a shared install.

    Later runs on the same kind of processor then start at once. GENEWEFT_CACHE sets the folder, which need
    not be writable afterwards.
    """
    compiling.compile()
