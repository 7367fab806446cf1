"""What the commands accept. Input past a limit is refused as soon as it is seen."""

MAX_LINE_BYTES = 64 << 20
MAX_NESTING = 250
MAX_COLUMNS = 20_000
MAX_LABELS = 1_000
