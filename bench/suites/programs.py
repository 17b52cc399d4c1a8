"""Whole programs beside their twins in Lua."""
from harness import Bench
from twins import compare


def run(bench: Bench) -> None:
    compare(bench, "programs", lua=0.3, luajit=0.5, worst=0.6)
