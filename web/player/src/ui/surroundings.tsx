import type { Entity } from "@fabula/runtime";
import type { ComponentChild } from "preact";

import { artOfThing } from "../game/art.js";
import type { Session } from "../game/session.js";
import { spoken } from "../game/wording.js";
import type { Hand } from "./hand.js";
import { Still } from "./picture.js";

const mostEntities = 60;

function Group({ heading, kind, items }: { heading: string; kind: string; items: ComponentChild[] }) {
  if (items.length === 0) return null;
  return (
    <div class={`group ${kind}`} role="group" aria-label={heading}>
      <h3 aria-hidden="true">{heading}</h3>
      {items}
    </div>
  );
}

/** All that can be named. With art it repeats the picture's hotspots, for keyboards, screen readers and small screens. */
export function Surroundings({ session, hand, entities }: { session: Session; hand: Hand; entities: Entity[] }) {
  const { game, play, wording } = session;
  const { view } = play;
  const { say } = wording;
  const button = (thing: { name: string; description: string }, icon?: string) => (
    <button
      key={thing.name}
      data-thing={thing.name}
      aria-label={wording.thing(thing)}
      aria-pressed={hand.draft.first === thing.name}
      aria-disabled={hand.tied}
      onClick={() => hand.thing(thing.name)}
    >
      <Still game={game} name={icon} class="icon" />
      <span>
        {wording.noun(thing)}
        <span class="more">{wording.thing(thing).slice(wording.noun(thing).length)}</span>
      </span>
    </button>
  );
  const room = view.room === null ? null : wording.room(view.room, view.roomDescription);
  const here = view.things
    .filter(({ name }) => artOfThing(game.art, name).hotspot !== false || name === view.player)
    .sort((a, b) => Number(a.name === view.player) - Number(b.name === view.player));
  const carried = view.carried.map((item) => {
    const { icon, picture } = artOfThing(game.art, item.name);
    return button(item, icon ?? picture);
  });
  const cast = entities.slice(0, mostEntities).map((entity, at) => (
    <button key={at} data-entity={entity.name} aria-disabled={!game.art.buttons} onClick={() => hand.entity(entity)}>
      {entity.name} <small>{entity.alive ? spoken(entity.state).toLowerCase() : say("dead")}</small>
    </button>
  ));

  return (
    <section class="surroundings" aria-label={say("Around you")}>
      {room && (
        <div class="place">
          <h2>{room.heading}</h2>
          <p>{room.text}</p>
        </div>
      )}
      <Group
        heading={say("You see")}
        kind="here"
        items={[...here.filter(({ exit }) => !exit).map((thing) => button(thing)), ...cast]}
      />
      <Group
        heading={say("Ways out")}
        kind="exits"
        items={here.filter(({ exit }) => exit).map((thing) => button(thing))}
      />
      <Group heading={say("You carry")} kind="carried" items={carried} />
    </section>
  );
}
