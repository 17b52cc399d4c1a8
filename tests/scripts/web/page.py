"""page.py FILE KEY...: prints members of the game that an exported page holds, read as a browser reads them."""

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


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as file:
        page = Page(file.read())
    for key in sys.argv[2:]:
        value = page.game[key]
        print(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
