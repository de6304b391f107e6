"""A Trainer job under FSDP: trainer_job.py OUT SIZE, where the size is 7b or toy."""

import sys

import torch
from torch.utils.data import Dataset
from transformers import AutoModelForCausalLM, LlamaConfig, Trainer, TrainingArguments

out, size = sys.argv[1:]
TOY = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "vocab_size": 256,
}


class Tokens(Dataset[dict[str, torch.Tensor]]):
    def __len__(self) -> int:
        return 256 if size == "toy" else 500_000

    def __getitem__(self, index: int) -> dict[str, torch.Tensor]:
        tokens = torch.randint(256, [32], generator=torch.Generator().manual_seed(index))
        return {"input_ids": tokens, "labels": tokens}


config = LlamaConfig.from_dict(TOY if size == "toy" else {})  # Its defaults are those of Llama 7B.
model = AutoModelForCausalLM.from_config(config)  # type: ignore[no-untyped-call]
settings = TrainingArguments(
    out, per_device_train_batch_size=4, num_train_epochs=1, fsdp="full_shard"
)
Trainer(model, settings, train_dataset=Tokens()).train()
