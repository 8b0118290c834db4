"""What a host with cards shows of them: the driver's files, tt-umd's locks, and a tt-smi that only keeps a record."""

import os
import struct

# The files of /dev/tenstorrent are numbered in another order than the cards' addresses.
ADDRESSES = {"0": "0000:c1:00.0", "1": "0000:01:00.0", "2": "0000:41:00.0", "3": "0000:81:00.0"}
RESET = "tt-smi -r $SWEEP_DEVICE_ID"


def install_cards(folder, nodes="01"):
    """Returns the environment in which a program sees those of ADDRESSES."""
    root = folder / "host"
    for place in ("dev/tenstorrent/by-id", "dev/shm", "bin"):
        (root / place).mkdir(parents=True)
    for node in nodes:
        (root / "dev/tenstorrent" / node).touch()
        (root / f"sys/class/tenstorrent/tenstorrent!{node}").mkdir(parents=True)
        (root / f"sys/class/tenstorrent/tenstorrent!{node}/device").symlink_to(f"../../../{ADDRESSES[node]}")
    (root / "bin/tt-smi").write_text(f'#!/bin/sh\necho "$*" >> "{folder}/resets"\n')
    (root / "bin/tt-smi").chmod(0o755)
    return {"SWEEP_HOST_ROOT": str(root), "PATH": f"{root}/bin:{os.environ['PATH']}"}


def hold_card(folder, node, word=4321):
    """`word` is that of a robust mutex: the thread that has it, or the mark of one that died."""
    (folder / f"host/dev/shm/TT_UMD_LOCK.CHIP_IN_USE_{node}_PCIe").write_bytes(struct.pack("I60x", word))
