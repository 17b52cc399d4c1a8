"""page.py FILE KEY...: prints members of the game that an exported page holds, read as a browser reads them."""

import gzip
import html.parser
import json
import sys


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.scripts = []
        self.feed(text)
        self.game = json.loads(self.scripts[0])

    def handle_data(self, data):
        if self.lasttag == "script" and data.strip():
            self.scripts.append(data)


def unpacked(text):
    letters = [chr(code) for code in range(33, 127) if chr(code) not in '"<\\']
    groups = [letters.index(low) + 91 * letters.index(high) for low, high in zip(text[::2], text[1::2])]
    number = sum(group << 13 * at for at, group in enumerate(groups))
    return gzip.decompress(number.to_bytes((number.bit_length() + 7) // 8, "little")[:-1]).decode().rstrip()


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as file:
        page = Page(file.read())
    for key in sys.argv[2:]:
        value = unpacked(page.game[key]) if key == "wasm" else page.game[key]
        print(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
