"""The stand-in's memories. As on a chip, a buffer takes the first free place, and freed memory keeps its data."""

import mmap

import numpy as np

ALIGNMENT = 32


class Memory:
    """One run of addresses, with no banks. L1 fills from the top down, and DRAM from the bottom up."""

    def __init__(self, size, top_down):
        self.size, self.top_down = size, top_down
        self.bytes = np.frombuffer(mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE), dtype=np.uint8)
        # Starts and sizes, counted from the end at which it fills.
        self.taken = {}

    def allocate(self, size):
        """Returns the buffer's first address, and the first one past it."""
        size = max(-(-size // ALIGNMENT), 1) * ALIGNMENT
        start = ALIGNMENT
        for other, other_size in sorted(self.taken.items()):
            if other - start >= size:
                break
            start = other + other_size
        if start + size + ALIGNMENT > self.size:
            raise RuntimeError(f"Out of Memory: Not enough space to allocate {size} B")
        self.taken[start] = size
        address = self.size - start - size if self.top_down else start
        return address, address + size

    def free(self, address, end):
        del self.taken[self.size - end if self.top_down else address]
