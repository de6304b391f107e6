"""A large model of transformers or diffusers is made small, with random weights."""

import contextlib
import copy
import inspect
import os
import sys
import threading
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import torch

from .. import frames
from ..channel import orders, resized, stand_in
from ..observe import passes
from ..patching import Function, after_import, around, edit_arguments
from . import devices, model_sizes

LARGE = 10_000_000  # Parameters.
MARK = "lockstep_small"
_HUB_OPTIONS = ("cache_dir", "subfolder", "revision", "token", "local_files_only")
_PLACING_OPTIONS = ("device_map", "max_memory", "offload_folder", "offload_state_dict")
_QUANTIZING_OPTIONS = ("quantization_config", "load_in_8bit", "load_in_4bit")


class CannotShrink(Exception):
    pass


class _Thread(threading.local):
    is_trying = False


_thread = _Thread()


@contextlib.contextmanager
def _aside() -> Iterator[None]:
    """Whatever is built or run meanwhile leaves no trace in the job, or in its record."""
    _thread.is_trying = True
    passes.thread.fetching += 1
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        _thread.is_trying = False
        passes.thread.fetching -= 1


@contextlib.contextmanager
def _equal_on_all_ranks() -> Iterator[None]:
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        yield


def _parameters(build: Function) -> int:
    with _aside(), torch.device("meta"):
        return sum(each.numel() for each in build().parameters())


def _configs(config: Any) -> Iterator[Any]:
    yield config
    for part in vars(config).values():
        if hasattr(part, "sub_configs"):
            yield from _configs(part)


def _is_large(kind: Any, config: Any) -> bool:
    if "full_model" in orders.fidelities or _thread.is_trying or getattr(config, MARK, False):
        return False
    text = config.get_text_config()
    width, layers = getattr(text, "hidden_size", 0), getattr(text, "num_hidden_layers", 0)
    if type(width) is int and type(layers) is int and width * width * layers > LARGE:
        return True  # Even without its weights, such a model takes a second to build.
    with contextlib.suppress(Exception):  # It takes more arguments than its config.
        return _parameters(lambda: kind(copy.deepcopy(config))) > LARGE
    return False


def _rewrite(config: Any, way: int) -> None:
    for part in _configs(config):
        model_sizes.shrink(vars(part), way)
        setattr(part, MARK, True)


def _try(kind: Any, config: Any) -> None:
    """Raises unless the model can be built, and run if it takes text."""
    if _parameters(lambda: kind(copy.deepcopy(config))) > 200 * LARGE:
        raise MemoryError("it is still too large")
    with _aside(), torch.device("cpu"), torch.no_grad():
        model = kind(copy.deepcopy(config))
        takes = inspect.signature(model.forward).parameters
        if model.main_input_name == "input_ids" and not takes.keys() & {"return_loss"}:
            names = {"input_ids", "decoder_input_ids"} & takes.keys()
            model(**dict.fromkeys(names, torch.arange(3, 11).view(2, 4)))


def _shrink(kind: Any, config: Any) -> None:
    # The other models of a diffusion pipeline take a text encoder's output at its real width.
    is_encoder = "diffusers" in sys.modules and not kind.can_generate()
    keeps_width = is_encoder or "real_width" in orders.fidelities
    failure: Exception | None = None
    for way in range(model_sizes.REAL_WIDTH if keeps_width else 0, model_sizes.FEW_LAYERS + 1):
        try:
            _rewrite(trial := copy.deepcopy(config), way)
            _try(kind, trial)
        except Exception as error:
            failure = failure or error
            continue
        before = [dict(vars(part)) for part in _configs(config)]
        _rewrite(config, way)
        for old, part in zip(before, _configs(config), strict=True):
            _report(kind.__name__, old, vars(part))
        return
    raise CannotShrink(f"lockstep cannot make a small {kind.__name__}: {failure}") from None


def _report(name: str, old: dict[str, Any], new: dict[str, Any]) -> None:
    stand_in(f"a small {name} with random weights")
    changed = [each for each, size in old.items() if type(size) is int and new[each] != size]
    resized("model", *(size for each in changed for size in (old[each], new[each])))


def _is_small_checkpoint(path: Any, subfolder: str) -> bool:
    with contextlib.suppress(OSError), open(os.path.join(path, subfolder, "config.json")) as file:
        return MARK in file.read()
    return False


def _drop_gpu_options(options: dict[str, Any]) -> None:
    if any([options.pop(name, None) for name in _QUANTIZING_OPTIONS]):  # noqa: C419
        stand_in("plain weights for quantized ones")
    if any([options.pop(name, None) is not None for name in _PLACING_OPTIONS]):  # noqa: C419
        stand_in("CPU for device_map")
        devices.state.builds_on_gpu = True


def _patch_class_method(owner: Any, name: str, replacement: Function) -> None:
    original = getattr(owner, name).__func__
    setattr(owner, name, classmethod(lambda *args, **kw: replacement(original, *args, **kw)))


def _from_pretrained(original: Function, kind: Any, /, *args: Any, **options: Any) -> Any:
    path, *args = args or [options.pop("pretrained_model_name_or_path")]  # type: ignore[assignment]
    _drop_gpu_options(options)
    config, rest = options.get("config"), dict(options)
    rest.pop("config", None)
    if path is not None and not hasattr(config, "sub_configs"):
        with contextlib.suppress(Exception):  # It may be an adapter. Else the library will say.
            config, rest = kind.config_class.from_pretrained(
                config or path, return_unused_kwargs=True, **rest
            )
            rest |= {name: options[name] for name in ("dtype", "torch_dtype") if name in options}
    if path is None or not hasattr(config, "sub_configs") or not _is_large(kind, config):
        is_shrunk = getattr(config, MARK, False) and path is not None
        if not is_shrunk or _is_small_checkpoint(path, options.get("subfolder") or ""):
            return original(kind, path, *args, **options)
    config = copy.deepcopy(config)
    if vars(config).pop("quantization_config", None):
        stand_in("plain weights for quantized ones")
    if not getattr(config, MARK, False):
        _shrink(kind, config)
    if rest.get("dtype", rest.get("torch_dtype")) in (None, "auto"):
        rest.pop("torch_dtype", None)
        rest["dtype"] = getattr(config, "dtype", None) or torch.float32
    hub = {name: rest.pop(name) for name in _HUB_OPTIONS if name in rest}
    with _equal_on_all_ranks():
        loaded = original(kind, None, *args, **rest, config=config, state_dict={})
    model = loaded[0] if isinstance(loaded, tuple) else loaded
    model.name_or_path = model.config.name_or_path = str(path)
    if model.can_generate():
        with contextlib.suppress(OSError):
            model.generation_config = type(model.generation_config).from_pretrained(path, **hub)
    return loaded


def _transformers(module: ModuleType) -> None:
    base = module.PreTrainedModel
    _patch_class_method(base, "from_pretrained", _from_pretrained)

    def from_config(original: Function, kind: Any, config: Any, **options: Any) -> Any:
        if _is_large(kind, config):
            _shrink(kind, config)
        return original(kind, config, **options)

    _patch_class_method(base, "_from_config", from_config)

    @edit_arguments(base, "__init__")
    def make(arguments: dict[str, Any]) -> None:
        kind, config = type(arguments["self"]), arguments["config"]
        attention = str(getattr(config, "_attn_implementation", None))
        if "flash" in attention or "/" in attention:
            stand_in("PyTorch's own attention for flash attention")
            config._attn_implementation = None
        is_users_own = not kind.__module__.startswith("transformers.")
        if not is_users_own and not _is_inside_a_model() and _is_large(kind, config):
            _shrink(kind, config)


def _is_inside_a_model() -> bool:
    """Whether this model is a part of another, or is about to get weights of its real size."""
    makers = [
        frame.f_locals.get("self")
        for frame in frames.stack()
        if frame.f_code.co_name == "__init__"
        and "/transformers/models/" in frame.f_code.co_filename
    ]
    is_loading = any(frame.f_code.co_name == "from_pretrained" for frame in frames.stack())
    return is_loading or len(set(map(id, makers))) > 1


def _quantization(module: ModuleType) -> None:
    around(module.BitsAndBytesConfig, "post_init")(lambda *_: None)  # It asks for bitsandbytes.


def _diffusers(module: ModuleType) -> None:
    base = module.ModelMixin

    def small_config(kind: Any, config: Any) -> dict[str, Any] | None:
        if "full_model" in orders.fidelities or _thread.is_trying or config.get(f"_{MARK}"):
            return None
        if _parameters(lambda: kind.from_config(dict(config))) <= LARGE:
            return None
        defaults = inspect.signature(kind.__init__).parameters
        real = {name: each.default for name, each in defaults.items() if name != "self"}
        real = {name: each for name, each in real.items() if each is not inspect.Parameter.empty}
        real |= dict(config)
        model_sizes.shrink_diffusion(small := dict(real))
        small.pop("quantization_config", None)
        small.pop("_use_default_values", None)
        _report(kind.__name__, {name: real[name] for name in real.keys() & small.keys()}, small)
        return small | {f"_{MARK}": True}

    def from_pretrained(original: Function, kind: Any, /, *args: Any, **options: Any) -> Any:
        path = args[0] if args else options.pop("pretrained_model_name_or_path")
        _drop_gpu_options(options)
        hub = {name: options[name] for name in _HUB_OPTIONS if name in options}
        if (small := small_config(kind, kind.load_config(path, **hub))) is None:
            return original(kind, path, **options)
        with _equal_on_all_ranks():
            model = kind.from_config(small | {n: v for n, v in options.items() if n in small})
        model.register_to_config(_name_or_path=path)
        return model.to(options.get("dtype") or options.get("torch_dtype") or torch.float32).eval()

    def from_config(original: Function, kind: Any, config: Any = None, **options: Any) -> Any:
        is_model = issubclass(kind, base) and isinstance(config, dict)
        return original(kind, (is_model and small_config(kind, config)) or config, **options)

    _patch_class_method(base, "from_pretrained", from_pretrained)
    configs = sys.modules["diffusers.configuration_utils"]
    _patch_class_method(configs.ConfigMixin, "from_config", from_config)


def install() -> None:
    after_import("transformers.modeling_utils", _transformers)
    after_import("transformers.utils.quantization_config", _quantization)
    after_import("diffusers.models.modeling_utils", _diffusers)
