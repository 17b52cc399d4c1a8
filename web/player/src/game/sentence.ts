import type { View } from "@fabula/runtime";

import type { Input } from "./input.js";
import type { Wording } from "./wording.js";

/** The words that the player has picked so far. Either may come first. */
export interface Draft {
  verb?: string;
  first?: string;
}

/** What is left after a pick, and what the game is to be given. */
export interface Pick {
  draft: Draft;
  input?: Input;
}

export function pickVerb(view: View, draft: Draft, verb: string): Pick {
  const grammar = grammarOf(view, verb);
  if (grammar?.alone && !grammar.one) return said({ verb });
  if (draft.verb === verb) return draft.first === undefined && isWhole(view, draft) ? said({ verb }) : { draft: {} };
  if (draft.verb !== undefined || draft.first === undefined) return { draft: { verb } };
  return pickThing(view, { verb }, draft.first);
}

export function pickThing(view: View, { verb, first }: Draft, thing: string): Pick {
  if (verb === undefined) {
    const exit = view.things.find(({ name }) => name === thing)?.exit;
    if (exit) return said({ verb: exit, first: thing });
    const draft = first === thing ? {} : { first: thing };
    return view.clicks && !view.verbs.includes(thing) ? { draft, input: { kind: "click", name: thing } } : { draft };
  }
  if (first === undefined)
    return grammarOf(view, verb)?.two ? { draft: { verb, first: thing } } : said({ verb, first: thing });
  return said(first === thing ? { verb, first } : { verb, first, second: thing });
}

/** Whether it can be said as it stands. */
export function isWhole(view: View, draft: Draft): draft is Draft & { verb: string } {
  return draft.verb !== undefined && (draft.first !== undefined || grammarOf(view, draft.verb)?.alone === true);
}

export function inReach(view: View, name: string | undefined): { name: string; description: string } | undefined {
  return [...view.carried, ...view.things].find((thing) => thing.name === name);
}

export function wordsOf(view: View, wording: Wording, { verb, first, second }: Draft & { second?: string }): string {
  const noun = (name: string | undefined) => {
    const thing = inReach(view, name);
    return thing && wording.noun(thing);
  };
  if (verb === undefined) return noun(first) ?? "";
  return [wording.verb(verb, first !== undefined), noun(first), second && wording.joiner(verb), noun(second)]
    .filter(Boolean)
    .join(" ");
}

function said(words: { verb: string; first?: string; second?: string }): Pick {
  return { draft: {}, input: { kind: "do", ...words } };
}

function grammarOf(view: View, verb: string) {
  return view.grammar.find(({ name }) => name === verb);
}
