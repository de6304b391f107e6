"""With random weights, `generate` would never end before its limit. A trained model ends where its
prompt and its draws lead it, so ranks end at different lengths. This makes a small one do that."""

from types import ModuleType
from typing import Any

import torch

from ..observe import fingerprints
from ..patching import after_import, edit_arguments
from .small_models import MARK

LONGEST = 12


class EndAt:
    """A processor of logits."""

    def __init__(self, settings: Any) -> None:
        self.ends = torch.as_tensor(settings.eos_token_id).flatten()
        self.settings, self.left = settings, -1

    def __call__(self, tokens: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        if self.left < 0:
            draws = [torch.get_rng_state()] if self.settings.do_sample else []
            longest = min(LONGEST, self.settings.max_new_tokens or LONGEST)
            self.left = 1 + fingerprints.of_tensors([tokens, *draws]) % longest
        if scores[:, self.ends].isneginf().all():  # A minimum length forbids the end so far.
            return scores
        self.left = max(self.left - 1, 0)
        is_end = torch.zeros_like(scores[0], dtype=torch.bool).index_fill(0, self.ends, True)
        return scores.masked_fill(is_end if self.left else ~is_end, -torch.inf)


def _generation(module: ModuleType) -> None:
    @edit_arguments(module.GenerationMixin, "_get_logits_processor")
    def add(arguments: dict[str, Any]) -> None:
        settings = arguments["generation_config"]
        if getattr(arguments["self"].config, MARK, False) and settings.eos_token_id is not None:
            own = [*(arguments.get("logits_processor") or ()), EndAt(settings)]
            arguments["logits_processor"] = module.LogitsProcessorList(own)


def install() -> None:
    after_import("transformers.generation.utils", _generation)
