"""FSDP2 pretraining on a 70/30 mix of two packed corpora, which resumes on any number of ranks.

It reads the column `text` of web/*.parquet and code/*.parquet, whose words are w0 to w27.
docs/reference/mix-and-pack.md makes such files, and rehearses this job without a GPU.
"""

import argparse
import json
import os
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist
from torch import nn
from torch.distributed.checkpoint.state_dict import get_state_dict, set_state_dict
from torch.distributed.checkpoint.state_dict_loader import load
from torch.distributed.checkpoint.state_dict_saver import save
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import MixedPrecisionPolicy, fully_shard

from lockstep.torch import ExactLoader, Mix, Packed

LENGTH, BATCH, SAVE_EVERY = 32, 4, 4
VOCABULARY, WIDTH, HEADS, END_OF_TEXT = 32, 32, 2, 2


def tokenize(text: str) -> list[int]:
    return [int(word[1:]) + 4 for word in text.split()] + [END_OF_TEXT]


class LanguageModel(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.tokens, self.positions = nn.Embedding(VOCABULARY, WIDTH), nn.Embedding(LENGTH, WIDTH)
        self.blocks = nn.ModuleList(
            nn.TransformerEncoderLayer(WIDTH, HEADS, 64, 0.0, batch_first=True) for _ in range(2)
        )
        self.head = nn.Linear(WIDTH, VOCABULARY)

    def forward(
        self, input_ids: torch.Tensor, position_ids: torch.Tensor, labels: torch.Tensor
    ) -> torch.Tensor:
        # A token attends only to itself and to the earlier tokens of its own document.
        documents = (position_ids == 0).cumsum(1)
        is_hidden = ~(documents[:, :, None] == documents[:, None, :]).tril()
        states = self.tokens(input_ids) + self.positions(position_ids)
        for block in self.blocks:
            states = block(states, is_hidden.repeat_interleave(HEADS, 0))
        logits = self.head(states)[:, :-1].float().flatten(0, 1)
        loss = nn.functional.cross_entropy(logits, labels[:, 1:].flatten(), reduction="sum")
        return loss / (BATCH * LENGTH)  # A token counts the same in a short batch as in a full one.


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--out", type=Path, default=Path("checkpoints"))
    parser.add_argument("--rows", type=int, help="the rows of an epoch")
    parser.add_argument("--epochs", type=int, default=1)
    arguments = parser.parse_args()

    dist.init_process_group("nccl")
    torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    torch.manual_seed(0)

    # The first rank to get here counts the tokens, and every later one finds them in the manifest.
    corpora = [
        Packed(files, column="text", length=LENGTH, tokenize=tokenize, manifest="tokens.json")
        for files in ("web/*.parquet", "code/*.parquet")
    ]
    loader = ExactLoader(Mix(corpora, weights=[0.7, 0.3], rows=arguments.rows), BATCH)

    model = LanguageModel().cuda()
    mesh = init_device_mesh("cuda", (dist.get_world_size(),))
    policy = MixedPrecisionPolicy(torch.bfloat16, torch.float32)
    for module in [*model.blocks, model]:
        fully_shard(module, mesh=mesh, mp_policy=policy)
    optimizer = torch.optim.AdamW(model.parameters(), 1e-3, fused=True)

    def weights() -> dict[str, Any]:
        return dict(zip(("model", "optimizer"), get_state_dict(model, optimizer), strict=True))

    # The loader's state is the same on every rank, so one copy serves any number of ranks.
    step, latest = 0, arguments.out / "latest.json"
    if latest.exists():
        saved = json.loads(latest.read_text())
        step, state = saved["step"], weights()
        load(state, checkpoint_id=arguments.out / str(step))
        set_state_dict(
            model, optimizer, model_state_dict=state["model"], optim_state_dict=state["optimizer"]
        )
        loader.load_state_dict(saved["loader"])

    for _ in range(loader.epoch, arguments.epochs):
        for batch in loader:
            loss = model(**{name: values.cuda() for name, values in batch.items()})
            loss.backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            step += 1
            if step % SAVE_EVERY == 0:
                save(weights(), checkpoint_id=arguments.out / str(step))
                if dist.get_rank() == 0:
                    print(f"step {step}: loss {loss.item():.3f}")
                    draft = latest.with_suffix(".draft")
                    draft.write_text(json.dumps({"step": step, "loader": loader.state_dict()}))
                    draft.replace(latest)
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
