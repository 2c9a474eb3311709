"""The starter model on an invented note: its entities, and then its coded problems."""

from disco_ner import Document, Linker, Pipeline, Recognizer, problems, show
from disco_ner.cli.running import run
from disco_ner.display.problem_list import show_problems

NOTE = (
    "Known HTN, here with left hip and knee pain. He denies fever. "
    "Gout is possible. His mother had breast cancer."
)
SENTENCES = ("He had blood in his mouth and on his tongue.", "SHOULDER PAIN AND STIFFNESS SINCE MONDAY.")


def demonstrate() -> None:
    recognizer = Recognizer.from_pretrained()
    show(recognizer.pipe(SENTENCES))
    found = list(Pipeline(recognizer, Linker.from_terminology("icd10cm")).pipe(Document("note", NOTE)))
    print(NOTE, end="\n\n")
    show_problems(problems(found))
    print('\nTry your own: .venv/bin/disco-ner predict --terminology icd10cm --text "..."')


if __name__ == "__main__":
    run(demonstrate)
