"""Writes small MacSim traces. Run alone, it writes the seeds of tests/fuzz/fuzz_macsim.c."""

import gzip
import struct
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

ALL = 0xFFFFFFFF
FFMA, DMUL, IADD3, ISETP, LDG, LDL, LDS, STG, ATOMG, BRA, EXIT, BAR = 4, 24, 32, 43, 73, 74, 75, 78, 85, 132, 139, 151
PTX_ADD, PTX_ADD64, PTX_BAR, PTX_LD_GLOBAL, PTX_LD_LOCAL, PTX_LD_SHARED, PTX_ST_GLOBAL = 3, 4, 13, 140, 141, 142, 147
CODE, DATA = 0x7F0000001000, 0x7F1000000000


Numbers = Sequence[int]


def registers(sources: Numbers, results: Numbers, most: int) -> list[int]:
    return [len(sources), len(results), *(list(sources) + [0] * most)[:most], *(list(results) + [0] * 4)[:4]]


def nvbit(
    pc: int,
    opcode: int,
    results: Numbers = (),
    sources: Numbers = (),
    mask: int = ALL,
    address: int = 0,
    width: int = 4,
    flag: int = 0,
) -> bytes:
    head = [opcode, flag, 71 <= opcode <= 76, 0, *registers(sources, results, 4)]
    return struct.pack("<6B8HBxIIQQQBxHBBBx", *head, 16, mask, 0, CODE + 16 * pc, 0, address, width, 0, 0, 0, 0)


def newptx(
    pc: int,
    opcode: int,
    results: Numbers = (),
    sources: Numbers = (),
    mask: int = ALL,
    addresses: Numbers = (),
    is_float: int = 0,
) -> bytes:
    head = [opcode, is_float, 140 <= opcode <= 146, 0, *registers(sources, results, 5)]
    first = addresses[0] if addresses else 0
    record = struct.pack("<6B9HB3xII4xQQQBxHBBBx", *head, 4, mask, 0, 8 * pc, 0, first, 4, 0, 0, 0, 0)
    return record + (struct.pack("<36Q", *addresses[1:], *[0xDEAD] * 5) if addresses else b"")


def launch_text(kind: str, ids: Collection[int]) -> str:
    return f"{kind}\n14\n6\n{len(ids)}\n" + "".join(f"{warp} 0\n" for warp in ids)


def write_trace(
    folder: Path, kind: str, *launches: dict[int, list[bytes]], compress: Callable[[bytes], bytes] = gzip.compress
) -> str:
    """A launch maps each warp's id to its records."""
    config = f"{kind}\n14\n-1\n"
    for number, warps in enumerate(launches):
        (folder / f"Kernel{number}").mkdir(parents=True, exist_ok=True)
        (folder / f"Kernel{number}/trace.txt").write_text(launch_text(kind, warps))
        for warp, records in warps.items():
            (folder / f"Kernel{number}/trace_{warp}.raw").write_bytes(compress(b"".join(records)))
        config += f"/a/stale path/Kernel{number}/trace.txt\n"
    (folder / "kernel_config.txt").write_text(config)
    return str(folder)


def write_seeds(folder: Path) -> None:
    lanes = [DATA + 8 * lane for lane in range(32)]
    sass = [
        nvbit(0, ISETP, [0], [7, 2, 7]),
        nvbit(1, LDG, [4], address=DATA, width=16),
        nvbit(1, LDG, [4], address=DATA + 128, width=8, flag=1),
        nvbit(2, BRA, mask=0xFFFF),
        nvbit(5, LDL, [6], address=0xFFFC80),
        nvbit(6, BAR),
        nvbit(7, STG, [], [4], address=DATA),
    ]
    ptx = [
        newptx(0, PTX_LD_GLOBAL, [1, 2], [0], addresses=lanes),
        newptx(1, PTX_ADD64, [3], [1, 2], is_float=1),
        newptx(2, PTX_BAR),
        newptx(3, PTX_ST_GLOBAL, [], [3, 0], addresses=lanes),
    ]
    names = "other name: f\n  Grid size: (2, 1, 1), # of regs: 24, static shared mem: 64, dynamic shared mem: 0\n"
    for kind, config, records in ("nvbit", "nvbit 14 -1 trace.txt", sass), ("newptx", "1 trace.txt", ptx):
        texts = [config, launch_text(kind, [0, 1, 65536]), names]
        files = [text.encode() for text in texts] + [b"".join(records), b"".join(records[-2:])]
        (folder / kind).write_bytes(b"\n--\n".join(files))


if __name__ == "__main__":
    write_seeds(Path(__file__).resolve().parents[1] / "fuzz/seeds/macsim")
