"""The little of PyTorch that the worker and the repro scripts use, over NumPy."""

import ml_dtypes
import numpy as np

bfloat16, float32, float64, int32 = ml_dtypes.bfloat16, np.float32, np.float64, np.int32


class Tensor(np.ndarray):
    def to(self, dtype):
        return self.astype(dtype)

    def double(self):
        return self.astype(float64)

    def chunk(self, count):
        return np.split(self, count)

    def copy_(self, other):
        self[...] = other

    def any(self, dim=None):
        return super().any(axis=dim)

    def isnan(self):
        return np.isnan(self)

    def numel(self):
        return self.size

    def nonzero(self):
        return np.argwhere(np.asarray(self))


def frombuffer(buffer, dtype):
    return np.frombuffer(buffer, dtype=dtype).view(Tensor)


def full(shape, value, dtype):
    return np.full(shape, value, dtype=dtype).view(Tensor)


def full_like(tensor, value):
    return full(tensor.shape, value, tensor.dtype)
