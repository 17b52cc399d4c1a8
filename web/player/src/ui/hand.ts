import type { Entity, Point } from "@fabula/runtime";
import { useState } from "preact/hooks";

import type { Button } from "../game/art.js";
import { type Argument, inputOf } from "../game/input.js";
import { type Draft, inReach, isWhole, type Pick, pickThing, pickVerb, wordsOf } from "../game/sentence.js";
import type { Session } from "../game/session.js";

/** What the player is in the middle of saying, and all the ways of going on with it. */
export interface Hand {
  draft: Draft;
  /** A button that waits for what it takes. */
  order: Button | null;
  /** The thing under the pointer. */
  pointed: string | null;
  /** Whether the game takes no sentences now, nor soon. */
  tied: boolean;
  point: (thing: string | null) => void;
  verb: (name: string) => void;
  thing: (name: string) => void;
  /** Says the draft as it stands. */
  finish: () => void;
  floor: (point: Point) => void;
  press: (button: Button) => void;
  entity: (entity: Entity) => void;
  tile: (tile: Point) => void;
  text: (text: string) => void;
  answer: (value: number) => void;
  drop: () => void;
}

export function useHand(session: Session): Hand {
  const [picked, setDraft] = useState<Draft>({});
  const [order, setOrder] = useState<Button | null>(null);
  const [pointed, point] = useState<string | null>(null);
  const { wording, play, game } = session;
  const { view } = play;
  const tied = play.stopped || view.over || view.cutscene || view.options.length > 0;
  const stale = tied || (picked.first !== undefined && !inReach(view, picked.first));
  const draft = stale ? {} : picked;
  if (stale && Object.keys(picked).length > 0) setDraft({});

  const follow = ({ draft: next, input }: Pick) => {
    if (tied) {
      session.skip();
      return;
    }
    setDraft(next);
    setOrder(null);
    if (input) session.give(input, input.kind === "do" ? wordsOf(view, wording, input) : undefined);
  };
  const send = (button: Button, args: Argument[], object: string) => {
    setOrder(null);
    // `fabula verify` counts on these going through only when a sentence would, and only while they are on show.
    const mayBeGone = view.busy && !game.art.buttons?.includes(button);
    if ((button.fire ?? button.send) !== undefined && (tied || mayBeGone)) session.skip();
    else session.give(inputOf(button, args), button.send && `${wording.text(button.text) ?? ""} ${object}`.trim());
  };
  const tile = ([x, y]: Point) => {
    const button = order?.takes === "tile" ? order : game.art.buttons?.find(({ takes }) => takes === "tile");
    if (button) send(button, [x, y], `${x}, ${y}`);
  };

  return {
    draft,
    order,
    pointed,
    tied,
    point,
    verb: (name) => follow(pickVerb(view, draft, name)),
    thing: (name) => follow(pickThing(view, draft, name)),
    finish: () => {
      if (isWhole(view, draft)) follow({ draft: {}, input: { kind: "do", ...draft } });
    },
    floor: ([x, y]) => {
      // Someone who clicks through a speech doesn't mean to walk there afterwards.
      if (view.busy || view.player === null) session.skip();
      else follow({ draft: {}, input: { kind: "walk", x: Math.round(x), y: Math.round(y) } });
    },
    press: (button) => {
      if (button.takes) setOrder(order === button ? null : button);
      else send(button, [], "");
    },
    entity: ({ name, position: [x, y] }) => {
      if (order?.takes === "entity") send(order, [{ entity: name }], name);
      else tile([Math.round(x), Math.round(y)]);
    },
    tile,
    text: (text) => {
      if (order) send(order, [text], text);
    },
    answer: (value) => session.give({ kind: "answer", value }, view.options[value - 1] ?? String(value)),
    drop: () => {
      setDraft({});
      setOrder(null);
      session.dropHeld();
    },
  };
}
