"""A model's attribute classifier, as the bytes of one safetensors file within its folder."""

import json
from dataclasses import asdict

import torch
from safetensors.torch import load, save

from disco_ner.corpus.attributes import Attribute
from disco_ner.models.judge import Judge

_DESCRIPTION = "description"  # JSON, as a tensor of bytes


def judge_bytes(judge: Judge, precision: torch.dtype = torch.float32) -> bytes:
    described = {
        "attributes": list(map(asdict, judge.attributes)),
        "sizes": judge.sizes,
        "tables": judge.tables,
    }
    weights = {name: tensor.to("cpu", precision, copy=True) for name, tensor in judge.state_dict().items()}
    return save(
        weights
        | {_DESCRIPTION: torch.frombuffer(bytearray(json.dumps(described).encode()), dtype=torch.uint8)}
    )


def judge_from(stored: bytes) -> Judge:
    weights = load(stored)
    described = json.loads(weights.pop(_DESCRIPTION).numpy().tobytes())
    attributes = [
        Attribute(a["name"], tuple(a["values"]), tuple(a["exempt"])) for a in described["attributes"]
    ]
    judge = Judge(attributes, described["tables"], described["sizes"])
    judge.load_state_dict(weights)
    return judge
