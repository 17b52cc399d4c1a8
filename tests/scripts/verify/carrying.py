"""Prints a game: a row of rooms, things that can be put down in any, two hands, and a hatch that needs two of them."""
import sys

rooms, count = int(sys.argv[1]), int(sys.argv[2])
things = [f"thing{number}" for number in range(count)]
print("verbs Go, Take, Drop, Use\nvar load = 0\nvar out = false")
print("\n".join(f"item {thing}" for thing in things))
for number in range(rooms):
    print(f"room r{number} {{", "player ada" if number == 0 else f"exit back{number} to r{number - 1}")
    print("object hatch" if number == rooms - 1 else f"exit on{number} at (100, 0) to r{number + 1}")
    print(" ".join(f"object {thing}" for thing in things[number::rooms]), "}")
print("script take on", ", ".join(f"Take {thing}" for thing in things), """{
  if (has(noun1)) Seq { ada: "I have it." return }
  walkToObj(ada, noun1)
  if (load >= 2) ada: "My hands are full." else Seq { hide(noun1) inventoryAdd(noun1) load += 1 }
}
script drop on Drop * {
  if (not has(noun1)) Seq { ada: "I haven't got that." return }
  inventoryRemove(noun1) load -= 1 setLocation(noun1, room) setPosition(noun1, 50, 0) show(noun1)
}
script open on Use hatch if (has(thing0) and has(thing1)) { out = true }
ending free final when out""")
