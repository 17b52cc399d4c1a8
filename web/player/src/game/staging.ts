import type { Point, Thing, View } from "@fabula/runtime";

import { entry, type Rect, type RoomArt, type ThingArt } from "./art.js";

// How a room's things are posed, scaled and ordered. Nothing here reaches the game.

export function boundsOf(points: Point[]): Rect {
  const span = (axis: 0 | 1) =>
    points.reduce<Point>(
      ([low, high], at) => [Math.min(low, at[axis]), Math.max(high, at[axis])],
      [Infinity, -Infinity],
    );
  const [[left, right], [top, bottom]] = [span(0), span(1)];
  return points.length === 0 ? [0, 0, 0, 0] : [left, top, right - left, bottom - top];
}

export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(high, value));
}

/** Zero inside it. */
function distanceTo(outline: Point[], [x, y]: Point): number {
  let inside = false;
  let nearest = Infinity;
  outline.forEach(([ax, ay], at) => {
    const [bx, by] = outline.at(at - 1) ?? [ax, ay];
    const [dx, dy] = [bx - ax, by - ay];
    if (ay > y !== by > y && x < ax + (dx * (y - ay)) / dy) inside = !inside;
    const along = clamp(((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy || 1), 0, 1);
    nearest = Math.min(nearest, Math.hypot(ax + along * dx - x, ay + along * dy - y));
  });
  return (inside as boolean) ? 0 : nearest;
}

/** A character's size at a point. Walks follow edges, so the nearest piece of floor counts. */
export function scaleAt(room: RoomArt, floor: Point[][], point: Point): number {
  const pieces = (room.scales ?? []).map((piece) => ({
    ...piece,
    distance: piece.outline ? distanceTo(piece.outline, point) : 1,
  }));
  const piece = pieces.sort((a, b) => a.distance - b.distance)[0];
  if (!piece) return 1;
  const [, top, , height] = boundsOf(piece.outline ?? floor.flat());
  return piece.top + (piece.bottom - piece.top) * (height > 0 ? clamp((point[1] - top) / height, 0, 1) : 1);
}

export interface Depth {
  character: boolean;
  layer: number;
  baseline: number;
}

/** Back to front. A character goes just behind the first object whose baseline is below its feet. */
export function inDepthOrder<T extends Depth>(all: T[]): T[] {
  const objects = all.filter((one) => !one.character).sort((a, b) => a.layer - b.layer || a.baseline - b.baseline);
  const characters = all.filter((one) => one.character).sort((a, b) => a.baseline - b.baseline);
  const order = objects.flatMap((object) => {
    const inFront = characters.findIndex((character) => character.baseline >= object.baseline);
    return [...characters.splice(0, inFront < 0 ? characters.length : inFront), object];
  });
  return [...order, ...characters];
}

/** The picture that shows a thing as it is now, or the nearest that its art has. */
export function poseOf(
  art: ThingArt,
  thing: Thing,
  view: View,
  direction: string,
): { picture: string; mirror: boolean } | undefined {
  const talks = view.lines.some(({ speaker }) => speaker === thing.name);
  const states = [thing.walking ? "walk" : null, talks ? "talk" : null, thing.animation, "stand"];
  const pictures = states.map((state) => entry(art.states, state)).find(Boolean) ?? art.picture;
  if (typeof pictures !== "object") return pictures === undefined ? undefined : { picture: pictures, mirror: false };

  const side = direction.replace(/Front|Back/, "");
  for (const wanted of [direction, side, direction.replace(side, ""), "Front", ...Object.keys(pictures)]) {
    const opposite = wanted.replace(/Left|Right/, (one) => (one === "Left" ? "Right" : "Left"));
    const picture = entry(pictures, wanted) ?? entry(pictures, opposite);
    if (picture !== undefined) return { picture, mirror: entry(pictures, wanted) === undefined };
  }
  return undefined;
}
