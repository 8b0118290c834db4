"""The little of PyTorch that the worker and the repro scripts use, over NumPy."""

from types import SimpleNamespace

import ml_dtypes
import numpy as np

bfloat16, float32, float64, int32 = ml_dtypes.bfloat16, np.float32, np.float64, np.int32
int16, int64, uint8 = np.int16, np.int64, np.uint8


class Tensor(np.ndarray):
    def to(self, dtype):
        return self.astype(dtype)

    def double(self):
        return self.astype(float64)

    def clone(self):
        return self.copy()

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


def as_tensor(values):
    return np.asarray(values).view(Tensor)


def equal(left, right):
    return np.array_equal(left, right)


def set_num_threads(count):
    pass


def manual_seed(seed):
    np.random.seed(seed)


def rand(shape):
    return as_tensor(np.random.random(shape))


def assert_close(got, want, rtol, atol, equal_nan):
    np.testing.assert_allclose(np.asarray(got), np.asarray(want), rtol=rtol, atol=atol, equal_nan=equal_nan)


testing = SimpleNamespace(assert_close=assert_close)
