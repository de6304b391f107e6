"""Short hashes of samples and weights. They are the same in every process."""

import ctypes
import dataclasses
import os
from collections.abc import Iterable, Mapping
from hashlib import blake2b
from typing import Any

import torch

SAMPLED_ELEMENTS = 2048
MOST_FIELDS = 8
LARGEST_COPIED = 1 << 14
_BITS = {1: torch.int8, 2: torch.int16, 4: torch.int32, 8: torch.int32}
_SCALARS = (int, float, str, bytes, type(None), os.PathLike)
_LEAVES = (torch.Tensor, *_SCALARS)


def digest(data: bytes) -> int:
    return int.from_bytes(blake2b(data, digest_size=7).digest(), "little")


def digest_of(*parts: Any) -> int:
    return digest(repr(parts).encode())


def tensor_bytes(tensor: torch.Tensor) -> bytes:
    """All of a small tensor. Of a large one, evenly spaced elements and the sum."""
    tensor = own_part(tensor)
    if tensor.layout != torch.strided or not tensor.is_cpu or tensor.is_nested:
        return b""
    if tensor.numel() > SAMPLED_ELEMENTS:
        flat = tensor.detach().reshape(-1)
        stride = (len(flat) // SAMPLED_ELEMENTS + 1) | 1
        return tensor_bytes(flat[::stride]) + tensor_bytes(flat.sum())
    tensor = tensor.contiguous()
    address = tensor.data_ptr()
    return ctypes.string_at(address, tensor.nbytes) if address else b""


def of_tensors(tensors: Iterable[torch.Tensor]) -> int:
    return digest(b"".join(map(tensor_bytes, tensors)))


def own_part(tensor: torch.Tensor) -> torch.Tensor:
    """This rank's shard, under DTensor or ZeRO."""
    shard: torch.Tensor = getattr(tensor, "_local_tensor", getattr(tensor, "ds_tensor", tensor))
    return shard


def checksum(tensors: Iterable[torch.Tensor]) -> int:
    """The sum of the elements' bits, modulo 2^32. The checksums of a tensor's shards add up to its
    own, however it is sharded."""
    small: dict[torch.dtype, list[torch.Tensor]] = {}
    flats = []
    with torch.no_grad(), torch._C.DisableTorchFunction():
        for tensor in map(own_part, tensors):
            if tensor.layout != torch.strided or not tensor.is_cpu or tensor.itemsize not in _BITS:
                continue
            if tensor.numel() > LARGEST_COPIED:
                flats.append(tensor.reshape(-1))
            else:
                small.setdefault(tensor.dtype, []).append(tensor)
        flats += map(torch._C._nn.flatten_dense_tensors, small.values())
        bits = (flat.contiguous().view(_BITS[flat.itemsize]) for flat in flats)
        return sum(int(each.sum(dtype=torch.int32)) for each in bits) % (1 << 32)


def leaves(value: Any, depth: int = 4) -> list[Any]:
    """The fields of a sample or a batch, however it nests them. A list of numbers is one field."""
    if isinstance(value, _LEAVES) or depth == 0:
        return [value]
    parts: Iterable[Any]
    if isinstance(value, tuple):
        parts = value
    elif isinstance(value, list):
        if depth < 4 and value and isinstance(value[0], _SCALARS):
            return [value]
        parts = value
    elif isinstance(value, Mapping):
        # WebDataset's other entries say where this rank found the row.
        parts = [value["__key__"]] if "__key__" in value and depth == 4 else []
        parts += [part for key, part in value.items() if not str(key).startswith("__")]
    elif dataclasses.is_dataclass(value):
        parts = [getattr(value, each.name, None) for each in dataclasses.fields(value)]
    elif hasattr(value, "tobytes") or not hasattr(value, "__dict__"):
        return [value]
    else:
        parts = vars(value).values()
    return [leaf for part in parts for leaf in leaves(part, depth - 1)]


def tensors_in(value: Any) -> list[torch.Tensor]:
    return [leaf for leaf in leaves(value) if isinstance(leaf, torch.Tensor)]


def of_field(value: Any) -> int:
    if isinstance(value, torch.Tensor):
        return digest(tensor_bytes(value))
    if isinstance(value, bytes):
        return digest(value)
    if hasattr(value, "tobytes"):  # Arrays and images.
        return digest(value.tobytes())
    return digest_of(value) if isinstance(value, (*_SCALARS, list)) else 0


def of_sample(sample: Any) -> list[int]:
    return [of_field(leaf) for leaf in leaves(sample)[:MOST_FIELDS]]
