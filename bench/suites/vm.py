"""Small kernels beside their twins in Lua."""
from harness import Bench
from twins import compare


def run(bench: Bench) -> None:
    compare(bench, "vm", lua=0.35, luajit=0.55, worst=0.7)
