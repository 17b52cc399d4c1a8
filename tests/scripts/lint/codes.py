"""Turns `fabula lint --format json` into one short line for each diagnostic."""

import json
import os
import sys

for found in json.load(sys.stdin)["diagnostics"]:
    print(f"{os.path.basename(found['file'])}:{found['line']}:{found['column']} {found['code']}")
