"""Prints a game with a conversation of so many topics, each of which a book unlocks, and all of which are needed."""
import sys

topics = range(int(sys.argv[1]))
print("verbs Read, Ask")
print("room study { player ada character sage", *(f"object book{n}" for n in topics), "}")
for n in topics:
    print(f"var read{n} = false var asked{n} = false script study{n} on Read book{n} {{ varSet(read{n}, true) }}")
print("script ask on Ask sage { Loop { Choose {")
for n in topics:
    print(f'  option "Topic {n}." once if (read{n}) do Seq {{ sayLine(sage, "Hm.") varSet(asked{n}, true) }}')
print('  option "Enough." do break\n} } }')
print("ending wise final when", " and ".join(f"asked{n}" for n in topics))
