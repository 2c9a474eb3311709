"""Invented, model-labelled notes that a tiny model can learn."""

import random
import re
from dataclasses import replace

from tests import samples


def marked_up(id, markup):
    note = samples.marked_up(markup, id)
    return replace(note, entities=[replace(entity, attributes={}) for entity in note.entities])


WORDS = {
    "symptom": "pain swelling stiffness numbness weakness tenderness cramps bruising",
    "joint": "hip knee ankle shoulder wrist elbow neck back calf thigh",
    "mark": "blood ulcers blisters plaques sores",
    "cavity": "mouth nose throat ear",
    "surface": "tongue lips gums palate cheek",
    "organ": "atrium ventricle liver spleen kidney aorta gallbladder",
    "state": "dilated enlarged thickened calcified inflamed",
    "degree": "mildly moderately markedly slightly",
    "illness": "fever nausea asthma cough headache anaemia diabetes dizziness insomnia",
    "side": "left right",
    "who": "He She",
    "whose": "his her",
    "had": "had has reports describes developed",
    "when": "today yesterday overnight recently again",
}

# [1,2:word] makes the word part of entities 1 and 2. {joint} and {joint2} are two different joints.
PATTERNS = (
    "{who} {had} [1,2:{mark}] [1:in {whose} {cavity}] and [2:on {whose} {surface}].",
    "{who} {had} [1:{mark} on {whose} {surface}] {when}.",
    "{who} {had} [1:{mark} in {whose} {cavity}] and [2:{illness}].",
    "{who} {had} [1:{joint}] and [2:{joint2}] [1,2:{symptom}] {when}.",
    "{who} {had} [1:{joint}], [2:{joint2}] and [3:{joint3}] [1,2,3:{symptom}].",
    "{who} {had} [1,2:{joint}] [1:{symptom}] and [2:{symptom2}].",
    "{who} {had} [1:{joint} {symptom}] and [2:{illness}] {when}.",
    "{who} {had} [1:{illness}] and [2:{joint} {symptom}].",
    "{who} {had} [1:{illness}], [2:{illness2}] and [3:{illness3}].",
    "The [1:{side} {organ}] is {degree} [1:{state}].",
    "The [1:{organ}] is [1:{state}] and the {organ2} is normal.",
    "The {organ} is normal and the [1:{organ2}] is {degree} [1:{state}].",
    "The {side} {organ} is normal.",
    "{who} moves {whose} {joint} and {joint2} freely.",
    "{who} was seen {when} with {whose} daughter.",
)

NEW_SENTENCES = (
    "He had [1,2:blood] [1:in his mouth] and [2:on his tongue].",
    "The [1:left atrium] is mildly [1:dilated].",
    "She describes [1:hip] and [2:knee] [1,2:stiffness] today.",
    "She has [1,2:shoulder] [1:pain] and [2:weakness].",
)


def new_sentences():
    return [marked_up(f"new-{number}", markup) for number, markup in enumerate(NEW_SENTENCES, 1)]


def invented_notes(count, seed=1):
    """Notes of three sentences each, none of them one of `NEW_SENTENCES`."""
    rng, reserved = random.Random(seed), {document.text for document in new_sentences()}

    def sentence():
        choices = {kind: rng.sample(words.split(), len(words.split())) for kind, words in WORDS.items()}
        slots = {kind + n: w for kind in choices for n, w in zip(("", "2", "3"), choices[kind], strict=False)}
        markup = rng.choice(PATTERNS).format(**slots)
        return sentence() if marked_up("", markup).text in reserved else markup

    def note(number):
        parts = [re.sub(r"(\d)(?=[,:])", rf"{position}\g<1>", sentence()) for position in (1, 2, 3)]
        return marked_up(f"note-{number:03}", " ".join(parts))

    return [note(number) for number in range(1, count + 1)]
