"""Judges how saves load after edits, against models of the languages that share nothing with the program.

Games are trees whose nodes carry tags. The source text shows none of them, and edits keep them. A model plays the old
game, carries its state over to the edited one by tag, and predicts the rest of the trace. A load is

  right    if the program's trace is the predicted one;
  refused  if it fails with a hazard, and `compat` names one too;
  wrong    otherwise.

Where an edit leaves more than one fair answer, each is right:

  - A line that was split goes on from either half.
  - A line, pause, walk or wait for an event that was deleted, replaced or moved may go on with what followed it.
    Nothing is right for a place inside a larger statement, an option or a call that is gone.
  - A changed Cycle goes on with the next surviving statement, or with the one that now follows the last surviving one
    that was played. At the start of a round, it may also go on with its new first statement.
  - A new Once around a waiting place counts as used or as unused.
  - An open choice offers what it offered, less what is gone, in any order. If all is gone, nothing is right.

A new local, or an operand that now stands before the call that waits, must have the value that it would have had.
Where the save can't tell that value, nothing is right.

The status is 1 if any load is wrong, or too many after daily edits are refused; 2 if a trial itself is broken.
"""
import argparse
import difflib
import json
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from edits import CLASSES, DAILY, EDITS
from trial import REFUSED, UNEDITED, VERDICTS, WRONG, Broken, Trial, agreement

MEMORY = Path("/dev/shm")  # Each save is flushed, which is slow on a disk.


def program(name):
    found = shutil.which(name)
    if not found:
        raise argparse.ArgumentTypeError(f"can't run {name}")
    return Path(found).absolute()


def arguments():
    parser = argparse.ArgumentParser("tagged", description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--fabula", type=program, required=True, metavar="PROGRAM")
    parser.add_argument("--saver", type=program, metavar="PROGRAM", help="makes the saves, if another program should")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--only", type=int, metavar="GAME", help="runs just the game with this number")
    parser.add_argument("--edit", action="append", choices=EDITS, metavar="NAME", help="makes this each first edit")
    parser.add_argument("--max-daily-refused", type=float, default=1, metavar="PERCENT", help="by default 1")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="gets an example from each game that fails")
    return parser.parse_args()


def keep(trial, index, scratch, folder):
    """Writes both games, the save, the requests for `fabula serve` before and after it, and a report."""
    save = trial.saves[index]
    sequel = max(save.sequels, key=lambda each: agreement(each.expected or [], each.got))
    trial.write_games(folder)
    shutil.copy(scratch / f"{index}.save", folder / "slot.save")
    for name, requests in (("old", [*save.before, {"op": "save", "file": "slot.save"}]),
                           ("new", [{"op": "load", "file": "slot.save"}, *sequel.requests])):
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(request) + "\n" for request in requests))
    old, new = ("".join(game.files().values()).splitlines() for game in (trial.old, trial.new))
    report = [f"{save.verdict}: {save.reason}", "edits: " + ", ".join(trial.edits), "",
              *difflib.unified_diff(old, new, "old", "new", n=6, lineterm=""), "",
              "last before the save:", *(f"  {event}" for event in save.past)]
    if save.verdict == WRONG:
        expected = sequel.expected or []
        parting = agreement(expected, sequel.got)
        report.append(f"after the load, {parting} events agree")
        for title, events in (("expected", expected), ("got", sequel.got)):
            report += [f"{title}:", *(f"  {event}" for event in events[max(parting - 2, 0):parting + 6])]
    (folder / "report.txt").write_text("\n".join(report) + "\n")


def print_table(title, names, tallies):
    print(f"{title:26}{'games':>6}{'saves':>7}" + "".join(f"{verdict:>15}" for verdict in VERDICTS) + "  compat 1")
    for name in [name for name in names if tallies[name]["games"]]:
        tally = tallies[name]
        shares = "".join(f"{tally[verdict]:>8}{tally[verdict] / tally['saves']:>7.1%}" for verdict in VERDICTS)
        print(f"{name:26}{tally['games']:>6}{tally['saves']:>7}{shares}{tally['compat']:>10}")


def main():
    options = arguments()
    tallies = defaultdict(Counter)
    for number in range(options.games) if options.only is None else [options.only]:
        trial = Trial(f"{options.seed}/{number}", options.edit or list(EDITS))
        with tempfile.TemporaryDirectory(dir=MEMORY if MEMORY.is_dir() else None) as scratch:
            try:
                trial.run(options.fabula, options.saver or options.fabula, Path(scratch))
            except Broken as error:
                print(f"game {number} ({', '.join(trial.edits)}): {error}", file=sys.stderr)
                if options.keep:
                    trial.write_games(options.keep / f"broken-{options.seed}-{number}")
                return 2
            verdicts = [save.verdict for save in trial.saves]
            worst = WRONG if WRONG in verdicts or trial.kind != DAILY else REFUSED
            if options.keep and worst in verdicts:
                keep(trial, verdicts.index(worst), Path(scratch), options.keep / f"{worst}-{options.seed}-{number}")
        for row in ["all", trial.kind] + trial.edits * (len(trial.edits) == 1):
            tallies[row].update(verdicts)
            tallies[row].update(games=1, saves=len(verdicts), compat=int(trial.compat.returncode == 1))
    print_table("class of edit", [UNEDITED, *CLASSES, "all"], tallies)
    print()
    print_table("single edit", EDITS, tallies)
    too_many_refused = 100 * tallies[DAILY][REFUSED] > options.max_daily_refused * tallies[DAILY]["saves"]
    return int(tallies["all"][WRONG] > 0 or too_many_refused)


if __name__ == "__main__":
    sys.exit(main())
