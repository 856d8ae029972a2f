"""Packing and unpacking a megabyte, beside scoring it. Each may take 4 times as long."""

import subprocess

from benchmarks.harness import Case, grambits


def _commands(data, scratch, choices):
    job = (data / "long-json" / "json.lark", data / "long-json" / "corpus", "--choices", choices)
    packed = scratch / f"{choices}.gbz"
    score = grambits("score", *job, name="grambits score")
    return score, grambits("pack", *job, "-o", packed), grambits("unpack", packed, "--json")


def _pack(data, scratch, choices):
    score, pack, _ = _commands(data, scratch, choices)
    return Case(f"Pack 1 MB of JSON, {choices}", pack, [score])


def _unpack(data, scratch, choices):
    score, pack, unpack = _commands(data, scratch, choices)
    subprocess.run(pack.command, check=True, capture_output=True)
    return Case(f"Unpack 1 MB of JSON, {choices}", unpack, [score])


def pack_uniform(data, scratch):
    return _pack(data, scratch, "uniform")


def pack_adaptive(data, scratch):
    return _pack(data, scratch, "adaptive")


def pack_default(data, scratch):
    return _pack(data, scratch, "auto")


def unpack_uniform(data, scratch):
    return _unpack(data, scratch, "uniform")


def unpack_adaptive(data, scratch):
    return _unpack(data, scratch, "adaptive")


CASES = [pack_uniform, pack_adaptive, pack_default, unpack_uniform, unpack_adaptive]
