"""Rewrites a model's config, so that it has the same architecture with few narrow layers."""

from typing import Any

HEADS = 2
NARROW_HEAD = 16
NARROW_LAYER = 64
MOST_EXPERTS = 8
MOST_KINDS_OF_LAYER = 4

_LAYERS = [
    "num_hidden_layers",
    "num_layers",
    "n_layer",
    "n_layers",
    "encoder_layers",
    "decoder_layers",
    "num_decoder_layers",
    "num_encoder_layers",
    "depth",
    "num_blocks",
    "num_single_layers",
    "num_layers_per_stack",
]
_WIDTHS = ["hidden_size", "d_model", "n_embd", "dim", "embed_dim", "emb_dim"]
_HEADS = [
    "num_attention_heads",
    "num_heads",
    "n_head",
    "n_heads",
    "encoder_attention_heads",
    "decoder_attention_heads",
    "num_encoder_attention_heads",
    "num_decoder_attention_heads",
    "attention_heads",
]
_KEY_HEADS = ["num_key_value_heads", "num_kv_heads", "kv_n_heads", "num_global_key_value_heads"]
_HEAD_SIZES = ["head_dim", "d_kv", "d_head", "kv_channels", "attention_head_size"]
_EXPERTS = ["num_experts", "num_local_experts", "n_routed_experts", "moe_num_experts", "n_experts"]
_AT_MOST = {
    **dict.fromkeys(("num_experts_per_tok", "moe_topk", "top_k_experts", "moe_k", "moe_top_k"), 2),
    **dict.fromkeys(("n_group", "topk_group", "first_k_dense_replace", "num_dense_layers"), 1),
    **dict.fromkeys(("moe_layer_start_index", "moe_layer_end_index", "max_window_layers"), 1),
    **dict.fromkeys(("attn_layer_offset", "expert_layer_offset", "decoder_sparse_step"), 1),
    **dict.fromkeys(("attn_layer_period", "expert_layer_period", "interleave_moe_layer_step"), 2),
    **dict.fromkeys(("num_kv_shared_layers", "num_nextn_predict_layers"), 0),
    **dict.fromkeys(("linear_num_key_heads", "linear_num_value_heads"), HEADS),
    **dict.fromkeys(("q_lora_rank", "kv_lora_rank", "hidden_size_per_layer_input"), NARROW_HEAD),
    **dict.fromkeys(("mamba_d_state", "state_size", "ssm_state_size"), NARROW_HEAD),
    **dict.fromkeys(("mamba_chunk_size", "chunk_size"), NARROW_HEAD),
    **dict.fromkeys(("zero_expert_num",), MOST_EXPERTS),
}
_FEED_FORWARD = (
    "intermediate_size",
    "ffn_dim",
    "ffn_hidden_size",
    "d_ff",
    "n_inner",
    "hidden_dim",
    "intermediate_size_mlp",
    "d_inner",
    "dff",
)
_LAYER_NUMBERS = ("_layers", "_layer_indices", "_idxs", "_layer_ids", "_indexes")


def _numbers(settings: dict[str, Any], names: list[str]) -> list[str]:
    return [name for name in names if type(settings.get(name)) is int]


def _few_layers(settings: dict[str, Any]) -> None:
    """Keeps the first layer of each kind."""
    counts = _numbers(settings, _LAYERS)
    count = settings[counts[0]] if counts else 0
    count = count or next((len(each) for n, each in settings.items() if "block_type" in n), 0)
    by_layer = [
        name
        for name, each in settings.items()
        if isinstance(each, list | tuple) and len(each) == count
    ]
    by_layer = [name for name in by_layer if count > 4 or "layer" in name]
    listed = [
        name
        for name, each in settings.items()
        if name.endswith(_LAYER_NUMBERS) and isinstance(each, list | tuple) and name not in by_layer
        if all(type(number) is int for number in each)
    ]
    firsts: dict[str, int] = {}
    for layer in range(count):
        kind = [settings[name][layer] for name in by_layer]
        firsts.setdefault(repr([kind, [layer in settings[name] for name in listed]]), layer)
    kept = list(firsts.values())[:MOST_KINDS_OF_LAYER]
    kept = kept if len(kept) > 1 else list(range(min(count, 2)))
    for name in by_layer:
        settings[name] = [settings[name][layer] for layer in kept]
    for name in listed:
        settings[name] = [place for place, layer in enumerate(kept) if layer in settings[name]]
    for name in counts:
        settings[name] = len(kept) if settings[name] == count else min(settings[name], 2)


def _narrow(settings: dict[str, Any], keeps_heads: bool) -> None:
    widths, heads = _numbers(settings, _WIDTHS), _numbers(settings, _HEADS)
    if not widths:
        return
    width, sizes = settings[widths[0]], _numbers(settings, _HEAD_SIZES)
    real_head = width // settings[heads[0]] if heads else NARROW_LAYER
    head = real_head if keeps_heads else min(real_head, NARROW_HEAD)
    new_width = min(width, HEADS * head)
    for name, value in settings.items():
        is_width = name in widths or name.endswith(("_size", "_dim", "_width"))
        is_width &= not any(word in name for word in ("vocab", "image", "chunk", "window", "block"))
        if type(value) is int and value == width and is_width:
            settings[name] = new_width
    for name in heads:
        settings[name] = min(settings[name], HEADS)
    for name in _numbers(settings, _KEY_HEADS):
        settings[name] = min(settings[name], HEADS)
    for name in [] if keeps_heads else sizes:
        settings[name] = (
            min(settings[name], NARROW_HEAD)
            if "qk_rope_head_dim" not in settings
            else settings[name]
        )
    # A state-space layer's heads must fill its expansion of the width.
    expand = settings.get("mamba_expand") or settings.get("expand")
    if type(expand) is int:
        inner = new_width * expand
        for name in _numbers(settings, ["mamba_n_heads", "mamba_num_heads", "n_mamba_heads"]):
            settings[name] = HEADS
        for name in _numbers(settings, ["mamba_d_head", "mamba_head_dim", "mamba_headdim"]):
            settings[name] = inner // HEADS
        for name in _numbers(settings, ["mamba_d_ssm"]):
            settings[name] = inner
        for name in _numbers(settings, ["mamba_n_groups", "n_groups"]):
            settings[name] = 1
        if "state_size" in settings and "head_dim" in settings:
            settings["head_dim"] = inner // HEADS


def _small_parts(settings: dict[str, Any]) -> None:
    for name, value in settings.items():
        most = MOST_EXPERTS if name in _EXPERTS else _AT_MOST.get(name)
        most = NARROW_LAYER if name.endswith(_FEED_FORWARD) else most
        if most is not None and type(value) is int:
            settings[name] = min(value, most)
        elif most is not None and isinstance(value, list):
            settings[name] = [min(each, most) for each in value]


# The ways to shrink a model, from the smallest to the one that is the likeliest to work.
NARROW, REAL_HEADS, REAL_DEPTH, REAL_WIDTH, FEW_LAYERS = range(5)


def shrink(settings: dict[str, Any], way: int) -> None:
    """`settings` are those of one config of transformers, without its parts."""
    if way != REAL_DEPTH:
        _few_layers(settings)
    if way < REAL_WIDTH:
        _narrow(settings, keeps_heads=way == REAL_HEADS)
    if way < FEW_LAYERS:
        _small_parts(settings)


def shrink_diffusion(settings: dict[str, Any]) -> None:
    """The sizes by which the models of a pipeline fit each other stay."""
    heads, head = settings.get("num_attention_heads"), settings.get("attention_head_dim")
    if "block_out_channels" in settings:
        settings["block_out_channels"] = [32] * len(settings["block_out_channels"])
        for name in {"layers_per_block", "transformer_layers_per_block"} & settings.keys():
            settings[name] = 1
        settings.update({"attention_head_dim": 4} if head else {})
        settings.update({"num_attention_heads": 4} if heads else {})
        return
    if type(heads) is int and type(head) is int:
        for name in {"caption_projection_dim", "cross_attention_dim"} & settings.keys():
            settings[name] = HEADS * head if settings[name] == heads * head else settings[name]
        settings["num_attention_heads"] = HEADS
    _few_layers(settings)
    _small_parts(settings)
