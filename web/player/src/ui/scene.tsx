import type { Point, Sprite } from "@fabula/runtime";

import type { Animation, Rect, Size } from "../game/art.js";
import type { Game } from "../game/bundle.js";
import type { Session } from "../game/session.js";
import { boundsOf } from "../game/staging.js";
import { spoken } from "../game/wording.js";
import { Frames, type Measure, pictureOf, usePlace } from "./picture.js";

export interface LaidSprite extends Sprite {
  picture: Animation | undefined;
  rect: Rect;
}

/** The side of the card that stands in for an image without a file. */
const cardSide = 100;

export function layOut(game: Game, sprites: Sprite[], measure: Measure): LaidSprite[] {
  return sprites.map((sprite) => {
    const picture = pictureOf(game, sprite.image);
    const [x, y] = sprite.position;
    if (picture) return { ...sprite, picture, rect: [x, y, ...(measure(picture) ?? [cardSide, cardSide])] };
    // A card stops short of its neighbours, so that each can be clicked.
    const side = sprites.reduce((least, { position: [otherX, otherY] }) => {
      const gap = Math.max(Math.abs(otherX - x), Math.abs(otherY - y));
      return gap > 0 ? Math.min(least, Math.max(gap, cardSide / 4)) : least;
    }, cardSide);
    return { ...sprite, picture, rect: [x, y, side, side] };
  });
}

function hotspotsOf({ hotspots, position: [x, y] }: Sprite): { name: string; rect: Rect }[] {
  return hotspots.map(({ name, rect: [left, top, width, height] }) => ({
    name,
    rect: [x + left, y + top, width, height],
  }));
}

/** A stage that holds them all. */
export function extentOf(sprites: LaidSprite[]): Size {
  const rects = sprites.flatMap((sprite) => [sprite.rect, ...hotspotsOf(sprite).map(({ rect }) => rect)]);
  const [, , width, height] = boundsOf([[0, 0], [1, 1], ...rects.map(([x, y, w, h]): Point => [x + w, y + h])]);
  return [width, height];
}

export function Scene({ session, sprites }: { session: Session; sprites: LaidSprite[] }) {
  const place = usePlace();
  const click = (name: string) => () => session.give({ kind: "click", name });
  const parts = sprites.flatMap((sprite) => {
    const { name, image, picture } = sprite;
    const label = image === "" || image === name ? spoken(name) : `${spoken(name)}: ${spoken(image)}`;
    const face = picture ? (
      <Frames key={image} picture={picture} />
    ) : (
      <>
        <small>{image !== name && spoken(name)}</small>
        {spoken(image)}
      </>
    );
    const shared = {
      class: picture ? "sprite" : "sprite card",
      style: place(sprite.rect),
      "aria-label": label,
      "data-sprite": name,
    };
    return [
      sprite.action ? (
        <button key={name} {...shared} onClick={click(name)}>
          {face}
        </button>
      ) : (
        <div key={name} {...shared} role="img">
          {face}
        </div>
      ),
      ...hotspotsOf(sprite).map((hotspot) => (
        <button
          key={`${name} ${hotspot.name}`}
          class={picture ? "sprite" : "sprite card spot"}
          style={place(hotspot.rect)}
          aria-label={spoken(hotspot.name)}
          data-sprite={hotspot.name}
          onClick={click(hotspot.name)}
        >
          {!picture && spoken(hotspot.name)}
        </button>
      )),
    ];
  });
  return <>{parts}</>;
}
