#!/usr/bin/env python3
r"""Runs a command on a terminal, types each line of standard input at its prompt, and prints what the screen showed.

usage: terminal.py [--raw] COMMAND...

In a line, {tab}, {up} and {backspace} are those keys. At the end of the input it types Ctrl-D. Colours are left out,
unless --raw is given. The exit status is the command's.
"""

import fcntl
import os
import pty
import re
import select
import struct
import sys
import termios

KEYS = {"{tab}": "\t", "{up}": "\x1b[A", "{backspace}": "\x7f"}
ROWS, COLUMNS = 50, 80


def read_until_prompt(terminal, shown):
    """Gives False if the command ended instead. The line editor is ready once it has turned the echo off."""
    start = len(shown)
    while True:
        prompted = re.search(rb"(^|\n)[^\s]*[>)] $", shown[start:])
        if prompted and not termios.tcgetattr(terminal)[3] & termios.ICANON:
            return True
        if not select.select([terminal], [], [], 0.002 if prompted else None)[0]:
            continue
        try:
            more = os.read(terminal, 65536)
        except OSError:
            more = b""
        if not more:
            return False
        shown += more


def screen_line(text):
    """What is left of a line after the backspaces, returns and erasures with which a line editor draws."""
    cells, at = [], 0
    for part in re.findall(r"\x1b\[[0-9;?]*[A-Za-z@]|.", text):
        if part == "\r":
            at = 0
        elif part == "\b":
            at = max(at - 1, 0)
        elif part == "\x1b[K":
            del cells[at:]
        elif re.fullmatch(r"\x1b\[\d+G", part):
            at = int(part[2:-1]) - 1
        elif part >= " ":
            cells += " " * (at - len(cells))
            cells[at:at + 1] = part
            at += 1
    return "".join(cells).rstrip()


def main():
    raw = sys.argv[1] == "--raw"
    command = sys.argv[2 if raw else 1:]
    lines = sys.stdin.buffer.read().decode().splitlines()
    child, terminal = pty.fork()
    if child == 0:
        fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("HHHH", ROWS, COLUMNS, 0, 0))
        os.execvpe(command[0], command, {**os.environ, "TERM": "xterm", "EDITRC": os.devnull})
    shown = bytearray()
    while read_until_prompt(terminal, shown):
        typed = lines.pop(0) + "\n" if lines else "\x04"
        for name, key in KEYS.items():
            typed = typed.replace(name, key)
        os.write(terminal, typed.encode())
    text = shown.decode(errors="replace")
    screen = text.replace("\r", "") if raw else "\n".join(screen_line(line) for line in text.split("\n"))
    sys.stdout.buffer.write(screen.encode())
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


if __name__ == "__main__":
    sys.exit(main())
