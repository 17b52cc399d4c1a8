import { type Art, artOfRoom, artOfThing, bareName, entry, type Text } from "./art.js";

const longestHeading = 40;
const prepositions: Record<string, string> = { Go: "to", Listen: "to", Look: "at", Talk: "to", Walk: "to" };

/** `postOffice` and `post_office` as `post office`. */
export function spoken(name: string): string {
  return bareName(name)
    .replace(/(?<=\p{Ll})\p{Lu}/gu, (letter) => ` ${letter.toLowerCase()}`)
    .replaceAll("_", " ");
}

export function capitalized(text: string): string {
  return text.replace(/^./u, (letter) => letter.toUpperCase());
}

/** `pt-BR`, then `pt`. */
export function lineage(tag: string): string[] {
  const parts = tag.split("-");
  return parts.map((_, cut) => parts.slice(0, parts.length - cut).join("-"));
}

/** What things, verbs and the page's own controls are called in one language. */
export class Wording {
  constructor(
    private readonly art: Art,
    readonly language: string,
    private readonly source: string,
  ) {}

  text(text: Text | undefined): string | undefined {
    if (typeof text !== "object") return text;
    return [...lineage(this.language), this.source].map((tag) => entry(text, tag)).find((found) => found !== undefined);
  }

  /** A phrase of the page, with `{}` standing for the subject. */
  readonly say = (english: string, subject: string | number = ""): string =>
    (this.text(entry(this.art.words, english)) ?? english).replace("{}", () => String(subject));

  /** `transitive` is for a verb with an object after it: `Look at`. */
  verb(name: string, transitive = false): string {
    const plain = capitalized(spoken(name));
    const preposition = transitive ? entry(prepositions, plain) : undefined;
    return this.text(entry(this.art.verbs, name)?.text) ?? (preposition ? `${plain} ${preposition}` : plain);
  }

  joiner(verb: string): string {
    return this.text(entry(this.art.verbs, verb)?.joiner) ?? this.say(/^(give|show)$/i.test(verb) ? "to" : "with");
  }

  speaker(name: string): string {
    return this.text(artOfThing(this.art, name).name) ?? capitalized(spoken(name));
  }

  /** A thing without a text of its own has its name as its description. */
  thing({ name, description }: { name: string; description: string }): string {
    return description === "" || bareName(description) === bareName(name) ? spoken(name) : description;
  }

  /** A thing within a sentence: its description without the asides. */
  noun(thing: { name: string; description: string }): string {
    return this.thing(thing).split(/[,;.] /)[0] ?? "";
  }

  room(name: string, description: string): { heading: string; text: string } {
    const given = this.text(artOfRoom(this.art, name).name);
    if (given !== undefined) return { heading: given, text: description };
    if (description === "") return { heading: capitalized(spoken(name)), text: "" };
    const [first = "", ...rest] = description.split(/(?<=[^.]{4})\.(?: |$)/);
    if (first.length <= longestHeading) {
      return { heading: first, text: rest.length > 0 ? description.slice(first.length + 2) : "" };
    }
    const [clause = ""] = first.split(/[,;:] /);
    return { heading: clause.length <= longestHeading ? clause : capitalized(spoken(name)), text: description };
  }
}
