"""The starter model on a few invented sentences."""

from disco_ner import Recognizer, show
from disco_ner.cli.running import run

SENTENCES = (
    "He had blood in his mouth and on his tongue.",
    "The left atrium is mildly dilated.",
    "She describes upper and lower limb weakness, but no fever.",
    "SHOULDER PAIN AND STIFFNESS SINCE MONDAY.",
)


def demonstrate() -> None:
    show(Recognizer.from_pretrained().pipe(SENTENCES))
    print('Try your own: .venv/bin/disco-ner predict --text "..."')


if __name__ == "__main__":
    run(demonstrate)
