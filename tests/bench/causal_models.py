"""Builds causal models of transformers from their default configs, and steps each once.

Under `lockstep run` they are made small. It takes their types, such as llama, or else tries all.
For each it prints the type, then "stepped", "no default" or "failed" and the error.
"""

import sys

import torch
from transformers import AutoConfig, AutoModelForCausalLM
from transformers.models.auto.modeling_auto import MODEL_FOR_CAUSAL_LM_MAPPING_NAMES


def builds_at_full_size(kind: str) -> bool:
    try:
        config = AutoConfig.for_model(kind)
        for part in (config, config.get_text_config()):
            part.lockstep_small = True  # The stand-in leaves such a config alone.
        with torch.device("meta"):
            AutoModelForCausalLM.from_config(config)  # type: ignore[no-untyped-call]
    except Exception:
        return False
    return True


def step(kind: str) -> None:
    model = AutoModelForCausalLM.from_config(AutoConfig.for_model(kind))  # type: ignore[no-untyped-call]
    tokens = torch.arange(3, 19).view(2, 8)
    model(input_ids=tokens).logits.float().square().mean().backward()
    torch.optim.SGD(model.parameters(), lr=0.01).step()


for kind in sys.argv[1:] or MODEL_FOR_CAUSAL_LM_MAPPING_NAMES:
    try:
        step(kind)
        print(kind, "stepped", flush=True)
    except Exception as error:
        print(kind, f"failed {error!r:.200}" if builds_at_full_size(kind) else "no default")
print("done")
