#!/usr/bin/env python3
"""Writes vm/text/cldr.def and tests/unit/text/cldr_samples.def from Debian's unicode-cldr-core."""

import argparse
import re
import xml.etree.ElementTree as ET
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
KINDS = {"plurals.xml": "Cardinal", "ordinals.xml": "Ordinal"}


def heading(common: Path) -> str:
    version = re.search(r'cldrVersion CDATA #FIXED "([^"]+)"', (common / "dtd/ldml.dtd").read_text(encoding="utf-8"))
    assert version
    return (f"// Written by tools/cldr_tables.py from the Unicode CLDR, version {version[1]}.\n"
            "// Copyright © 1991-2022 Unicode, Inc., under the licence in vm/text/UNICODE-LICENSE.txt.\n")


def tags(locales: str) -> str:
    return locales.replace("_", "-")


def relation(text: str) -> str:
    """One relation of UTS #35, part 3, section 5.1, as C++."""
    found = re.fullmatch(r"([nivwftec])(?: % (\d+))? (!?=) ([\d.,]+)", text.strip())
    assert found, text
    operand, modulus, sign, ranges = found.groups()
    # No number is written in compact form, so its exponent is zero. `n` lies in a range only if it is whole.
    value = {"n": "x.i", "e": "0", "c": "0"}.get(operand, f"x.{operand}") + (f" % {modulus}" if modulus else "")
    tests = " || ".join(f"within({value}, {r.split('..')[0]}, {r.split('..')[-1]})" for r in ranges.split(","))
    holds = f"(x.w == 0 && ({tests}))" if operand == "n" else f"({tests})"
    return holds if sign == "=" else "!" + holds


def condition(text: str) -> str:
    return " || ".join("(" + " && ".join(map(relation, each.split(" and "))) + ")" for each in text.split(" or "))


def samples(text: str) -> list[str]:
    """With each range spelt out, and without the numbers in compact form."""
    numbers = []
    for sample in re.findall(r"[\d.~ce]*\d", " ".join(re.split(r"@integer|@decimal", text)[1:])):
        if not re.search("[ce]", sample):
            first, last = sample.split("~")[0], sample.split("~")[-1]
            places = len(first.partition(".")[2])
            for scaled in range(int(first.replace(".", "")), int(last.replace(".", "")) + 1):
                digits = str(scaled).rjust(places + 1, "0")
                numbers.append(f"{digits[:-places]}.{digits[-places:]}" if places else digits)
    return numbers


def decimal_signs(common: Path) -> dict[str, list[str]]:
    """For each sign, the locales that have it although they wouldn't by dropping their last subtags."""
    own = {}
    for file in (common / "main").glob("*.xml"):
        signs = ET.parse(file).findall("numbers/symbols[@numberSystem='latn']/decimal")
        own[file.stem] = next((s.text for s in signs if "alt" not in s.attrib and s.text != "↑↑↑"), None)
    parents = {locale: row.attrib["parent"]
               for row in ET.parse(common / "supplemental/supplementalData.xml").iter("parentLocale")
               for locale in row.attrib["locales"].split()}

    def shortened(locale: str) -> str:
        return locale.rpartition("_")[0] or "root"

    def sign(locale: str) -> str:
        return own.get(locale) or sign(parents.get(locale, shortened(locale)))

    locales: dict[str, list[str]] = {}
    for locale in sorted(own):
        if sign(locale) != sign(shortened(locale)):
            locales.setdefault(sign(locale), []).append(locale)
    return locales


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("common", nargs="?", type=Path, default=Path("/usr/share/unicode/cldr/common"))
    common = parser.parse_args().common
    table, tests = [heading(common)], [heading(common)]
    for file, kind in KINDS.items():
        for rules in ET.parse(common / "supplemental" / file).iter("pluralRules"):
            locales, choice = tags(rules.attrib["locales"]), ""
            for rule in rules.iter("pluralRule"):
                text, category = rule.text or "", rule.attrib["count"]
                written = text.partition("@")[0].strip()
                choice += f'{condition(written)} ? "{category}" : ' if written else f'"{category}"'
                tests.append(f'{{Counting::{kind}, "{locales}", "{category}", "{" ".join(samples(text))}"}},')
            table.append(f'FABULA_PLURALS({kind}, "{locales}", {choice})')
    for sign, names in sorted(decimal_signs(common).items()):
        table.append(f'FABULA_DECIMAL_SIGN("{sign}", "{tags(" ".join(names))}")')
    (ROOT / "vm/text/cldr.def").write_text("\n".join(table) + "\n", encoding="utf-8")
    (ROOT / "tests/unit/text/cldr_samples.def").write_text("\n".join(tests) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
