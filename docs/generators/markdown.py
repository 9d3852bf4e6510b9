"""The pieces of Markdown that the generated pages share."""


def blocks(*parts):
    return "\n\n".join(part.strip("\n") for part in parts if part and part.strip())


def table(header, rows):
    cells = ((str(cell).replace("|", r"\|") for cell in row) for row in rows)
    lines = (f"| {' | '.join(row)} |" for row in cells)
    return "\n".join([f"| {' | '.join(header)} |", "|---" * len(header) + "|", *lines])
