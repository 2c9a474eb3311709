"""Write the corpus as JSONL, with its texts: `make corpus`."""

from pathlib import Path

import typer

from disco_ner import write
from disco_ner.cli.running import run
from experiments.notes import corpus

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def main(downloads: Path, output: Path) -> None:
    for part in corpus.PARTS:
        documents = corpus.documents(downloads, part)
        write(documents, output / f"{part}.jsonl")
        print(f"{output / part}.jsonl: {len(documents):,} documents")


if __name__ == "__main__":
    run(app)
