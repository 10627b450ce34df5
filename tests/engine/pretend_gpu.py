"""Lets the CUDA path run on a CPU, under CUDA's rules about where tensors are. It says nothing of CUDA's kernels."""

import numpy as np
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map

CUDA, CPU = torch.device("cuda"), torch.device("cpu")
INDEXING = ("__getitem__", "__setitem__")  # whose indices may be anywhere, for a tensor on the GPU
CROSSING = ("to", "copy_", "_has_compatible_shallow_copy_type", "__set__")


def on_gpu(value):
    return getattr(value, "pretends", False)


class PretendGpu(TorchFunctionMode):
    """Tensors that are sent to CUDA get a mark instead. They mix with no others, and leave only by `cpu`."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, given = getattr(function, "__name__", ""), tree_leaves((args, kwargs))
        there, sent = any(map(on_gpu, given)), any(isinstance(value, torch.device) and value == CUDA for value in given)
        if there and name == "__get__" and function.__self__.__name__ in ("device", "is_cuda"):
            return CUDA if function.__self__.__name__ == "device" else True
        if there and name == "cpu":
            return args[0].clone()
        if there:
            assert name not in ("numpy", "__array__"), "A tensor on the GPU was read as an array."
            checked = [args[0], *args[2:]] if name in INDEXING else () if name in CROSSING else given
            for value in checked:
                is_here = isinstance(value, np.ndarray | torch.Tensor) and value.ndim and not on_gpu(value)
                assert not is_here, f"{name} was given values on both devices."
        args, kwargs = tree_map(lambda value: CPU if isinstance(value, torch.device) else value, (args, kwargs or {}))
        result = function(*args, **kwargs)
        if sent and not there and name in ("to", "as_tensor"):
            result = result.clone()
        for value in tree_leaves(args[0] if name == "__set__" else result):
            if (there or sent) and isinstance(value, torch.Tensor):
                value.pretends = True
        return result
