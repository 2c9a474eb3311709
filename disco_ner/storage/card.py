"""The model card. It holds counts, scores and settings, and none of the training text."""

from collections.abc import Mapping, Sequence
from typing import Any

from disco_ner.corpus.attributes import Attribute
from disco_ner.settings import flat
from disco_ner.settings.whole import AnySettings
from disco_ner.storage.location import JUDGE, PRECEDENTS

CURVES, _SOURCES = "curves.svg", "## Sources"


def sources(history: Mapping[str, Any]) -> dict[str, list[str]]:
    """The credits among a model's `notes`, for the history of a model that starts from its weights."""
    notes = [note[note.index(_SOURCES) :] for note in history.get("notes", ()) if _SOURCES in note]
    return {"notes": notes} if notes else {}


def card(
    settings: AnySettings,
    labels: Sequence[str],
    history: Mapping[str, Any],
    attributes: Sequence[Attribute],
    *,
    precedents: bool,
) -> str:
    """The text of a model's card. Any `notes` in the history are added, such as credit to the sources."""
    scores = [
        f"| {name} | {100 * row['precision']:.1f} | {100 * row['recall']:.1f} | {100 * row['f1']:.1f} |"
        for name, row in history["dev_scores"].items()
        if row.get("tp") or row.get("fn")
    ]
    reach = "" if settings.contiguous_only else ", discontinuous mentions included"
    privacy = [settings.encoder.privacy]
    if precedents:
        privacy += [
            f"The training entities' wordings can be worked out from `{PRECEDENTS}`, which the model needs.",
            "To have none, train again with `--set precedents=false`.",
        ]
    if attributes:
        privacy.append(f"`{JUDGE}` holds words of the training text, and the values of its attributes.")
    names = ", ".join(f"`{attribute.name}`" for attribute in attributes)
    if history.get("fine_tuned"):
        privacy.append(
            "It was fine-tuned from another model, so the same goes for that model's training text."
        )
    scored = f"on the {history['dev_documents']:,} dev documents that guided training"
    scored = "from cross-validation on those documents" if history.get("cross_validated") else scored
    only = ["Only the sentences with a discontinuous entity were trained on and scored."]
    start = " from the starter's weights" * bool(history.get("from_starter"))
    return "\n".join(
        [
            "# A disco-ner model",
            "",
            f"It finds these labels{reach}: {', '.join(labels)}.",
            f"It gives each entity these attributes: {names}."
            if names
            else "It gives no attributes, such as negation.",
            "",
            '    disco-ner predict --model THIS_FOLDER --text "..."',
            "",
            *history.get("notes", ()),
            "## Training",
            "",
            f"Preset `{history['preset']}`{start}, seed {history['seed']},",
            f"on {history['documents']:,} documents",
            f"with {history['entities']:,} entities. The scores are {scored},",
            "so expect a little less on new text.",
            *(only if settings.text.discontinuous_sentences_only else ()),
            "",
            "| Dev | Precision | Recall | F1 |",
            "|---|---|---|---|",
            *scores,
            "",
            f"![The loss and dev F1 of each epoch]({CURVES})",
            "",
            "## Privacy and limits",
            "",
            *privacy,
            "Share this folder only as you would share that text.",
            "The model is not a medical device.",
            "",
            "## Settings",
            "",
            *(f"    {name} = {value}" for name, value in flat.flattened(settings).items()),
            "",
        ]
    )
