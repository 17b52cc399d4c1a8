"""Turns `fabula net --format json` into a line for each transition: its inputs, its label and its outputs."""

import json
import sys

for net in json.load(sys.stdin)["nets"]:
    names = {}
    for number, place in enumerate(net["places"], 1):
        name = f"p{number}" if place["label"].startswith("at ") else place["label"]
        names[place["id"]] = name + "*" * place["tokens"]
    print(net["language"], net["name"])
    for transition in net["transitions"]:
        inputs = ", ".join(names[arc["from"]] for arc in net["arcs"] if arc["to"] == transition["id"])
        outputs = ", ".join(names[arc["to"]] for arc in net["arcs"] if arc["from"] == transition["id"])
        print(f"  {inputs} [{transition['label']}] {outputs}".rstrip())
