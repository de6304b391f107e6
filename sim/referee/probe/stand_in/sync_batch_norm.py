"""SyncBatchNorm on CPU, with the collectives that it has on GPUs."""

from typing import Any

import torch
import torch.distributed as dist
from torch.nn.parallel import DistributedDataParallel

from ..channel import stand_in


class _Statistics(torch.autograd.Function):
    """Sums over the ranks: by an all-gather going forward, and an all-reduce going back."""

    @staticmethod
    def forward(context: Any, sums: torch.Tensor, group: Any) -> torch.Tensor:
        context.group = group
        gathered = [torch.empty_like(sums) for _ in range(dist.get_world_size(group))]
        dist.all_gather(gathered, sums, group)
        return torch.stack(gathered).sum(0)

    @staticmethod
    def backward(context: Any, *gradients: Any) -> Any:
        summed = gradients[0][:-1].contiguous()
        dist.all_reduce(summed, group=context.group)
        return torch.cat([summed, summed.new_zeros(1)]), None


def _forward(layer: Any, batch: torch.Tensor) -> Any:
    if not (
        layer.training and dist.is_initialized() and dist.get_world_size(layer.process_group) > 1
    ):
        return torch.nn.modules.batchnorm._BatchNorm.forward(layer, batch)
    stand_in("SyncBatchNorm on CPU")
    channels = batch.transpose(0, 1).flatten(1).float()
    local = torch.cat(
        [channels.sum(1), channels.square().sum(1), channels.new_full((1,), channels.shape[1])]
    )
    sums = _Statistics.apply(local, layer.process_group)  # type: ignore[no-untyped-call]
    mean, square = (sums[:-1] / sums[-1]).chunk(2)
    variance = (square - mean.square()).clamp(min=0)
    if layer.track_running_stats:
        with torch.no_grad():
            layer.num_batches_tracked += 1
            weight = layer.momentum or 1 / float(layer.num_batches_tracked)
            layer.running_mean.lerp_(mean.to(layer.running_mean.dtype), weight)
            layer.running_var.lerp_(variance.to(layer.running_var.dtype), weight)
    shape = (1, -1) + (1,) * (batch.ndim - 2)
    result = (batch - mean.view(shape)) * (variance + layer.eps).rsqrt().view(shape)
    if layer.affine:
        result = result * layer.weight.view(shape) + layer.bias.view(shape)
    return result.to(batch.dtype)


def install() -> None:
    setattr(torch.nn.SyncBatchNorm, "forward", _forward)  # noqa: B010
    setattr(DistributedDataParallel, "_passing_sync_batchnorm_handle", lambda *_: None)  # noqa: B010
