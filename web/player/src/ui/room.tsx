import type { Point, Thing } from "@fabula/runtime";

import { type Animation, artOfRoom, artOfThing, type Rect, type Size } from "../game/art.js";
import { keyOf } from "../game/pace.js";
import type { Session } from "../game/session.js";
import { boundsOf, clamp, type Depth, inDepthOrder, poseOf, scaleAt } from "../game/staging.js";
import type { Hand } from "./hand.js";
import { Frames, type Measure, pictureOf, Space, usePlace } from "./picture.js";
import { colorOf } from "./story.js";

interface Figure extends Depth {
  thing: Thing;
  look: { name: string; picture: Animation; mirror: boolean } | undefined;
  rect: Rect;
  /** Where it can be pointed at, in the room. */
  outline: Point[] | undefined;
  /** It has no art at all, so a mark stands in for it. */
  marked: boolean;
}

interface Props {
  session: Session;
  hand: Hand;
  background: Animation;
  /** How much of the room is in view. */
  window: Size;
  measure: Measure;
}

const markSide = 28;

function figureOf({ game, play }: Session, thing: Thing, measure: Measure): Figure {
  const { view } = play;
  const art = artOfThing(game.art, thing.name);
  // Measuring loads them, so that a change of pose doesn't blink.
  for (const state of Object.values(art.states ?? {})) {
    for (const name of typeof state === "string" ? [state] : Object.values(state)) measure(pictureOf(game, name));
  }
  const pose = poseOf(art, thing, view, play.facing.of(thing));
  const picture = pictureOf(game, pose?.picture);
  const [x, y] = thing.position;
  const scale =
    (art.scale ?? 1) * (thing.character ? scaleAt(artOfRoom(game.art, view.room), view.floor, thing.position) : 1);
  const [width, height] = measure(picture) ?? [markSide, markSide];
  const [anchorX, anchorY] = picture?.anchor ?? [width / 2, height];
  const left = pose?.mirror === (picture?.mirror ?? false) ? anchorX : width - anchorX;
  const rect: Rect = [x - left * scale, y - anchorY * scale, width * scale, height * scale];
  const box: Point[] = [
    [-left, -anchorY],
    [width - left, -anchorY],
    [width - left, height - anchorY],
    [-left, height - anchorY],
  ];
  const hotspot = art.hotspot ?? box;
  return {
    thing,
    look: pose && picture && { name: pose.picture, picture, mirror: pose.mirror },
    rect,
    outline: hotspot ? hotspot.map(([dx, dy]) => [x + dx * scale, y + dy * scale]) : undefined,
    marked: !picture && art.hotspot === undefined,
    character: thing.character,
    layer: art.layer ?? 0,
    baseline: art.baseline ?? y,
  };
}

/** A room with a background. One that is larger than the stage scrolls to keep the player in the middle. */
export function Room({ session, hand, background, window, measure }: Props) {
  const { view } = session.play;
  const place = usePlace();
  const size = measure(background) ?? window;
  const figures = view.things.map((thing) => figureOf(session, thing, measure));
  const focus = view.things.find(({ name }) => name === view.player)?.position ?? [0, 0];
  const corner = (axis: 0 | 1) => {
    const spare = size[axis] - window[axis];
    return spare < 0 ? spare / 2 : clamp(focus[axis] - window[axis] / 2, 0, spare);
  };
  const camera: Point = [corner(0), corner(1)];
  const onClick = (event: MouseEvent & { currentTarget: HTMLElement }) => {
    const box = event.currentTarget.getBoundingClientRect();
    hand.floor([
      ((event.clientX - box.left) / box.width) * size[0],
      ((event.clientY - box.top) / box.height) * size[1],
    ]);
  };
  return (
    <div class="room" aria-hidden="true">
      <div class="ground" style={place([-camera[0], -camera[1], ...size])} onClick={onClick}>
        <Space value={size}>
          <Frames picture={background} />
          <Figures session={session} figures={figures} background={background} size={size} />
          <Hotspots session={session} hand={hand} figures={figures} size={size} />
        </Space>
      </div>
      <Speech session={session} figures={figures} camera={camera} window={window} />
    </div>
  );
}

function Figures(props: { session: Session; figures: Figure[]; background: Animation; size: Size }) {
  const { game, play } = props.session;
  const [width, height] = props.size;
  const place = usePlace();
  const cutouts = (artOfRoom(game.art, play.view.room).walkBehinds ?? []).map(({ outline, baseline }, at) => {
    const corners = outline.map(([x, y]) => `${(100 * x) / width}% ${(100 * y) / height}%`);
    const element = (
      <div key={at} class="cutout" style={{ clipPath: `polygon(${corners.join()})` }}>
        <Frames picture={props.background} />
      </div>
    );
    return { character: false, layer: 0, baseline, element };
  });
  const figures = props.figures.map((figure) => {
    const { thing, look, rect, marked } = figure;
    const element = (
      <div
        key={thing.name}
        class={marked ? "figure mark" : "figure"}
        style={place(rect)}
        data-figure={thing.name}
        data-picture={look?.name}
      >
        {look && <Frames key={look.name} picture={look.picture} mirror={look.mirror} />}
      </div>
    );
    return { ...figure, element };
  });
  return <>{inDepthOrder([...cutouts, ...figures]).map(({ element }) => element)}</>;
}

function Hotspots({ session, hand, figures, size }: { session: Session; hand: Hand; figures: Figure[]; size: Size }) {
  const { player, busy } = session.play.view;
  // The player never stands in the way of a click.
  const ordered = inDepthOrder(figures).sort(
    (a, b) => Number(b.thing.name === player) - Number(a.thing.name === player),
  );
  const pick = (name: string) => (event: MouseEvent) => {
    // With nothing picked, a click on a speech skips it, wherever it lands.
    if (busy && hand.draft.verb === undefined) return;
    event.stopPropagation();
    hand.point(null);
    hand.thing(name);
  };
  return (
    <svg
      class="hotspots"
      viewBox={`0 0 ${size.join(" ")}`}
      preserveAspectRatio="none"
      onPointerLeave={() => hand.point(null)}
    >
      {ordered.map(
        ({ thing: { name }, outline }) =>
          outline && (
            <polygon
              key={name}
              data-hotspot={name}
              points={outline.join(" ")}
              onClick={pick(name)}
              onPointerEnter={() => hand.point(name)}
              onPointerLeave={() => hand.point(null)}
            />
          ),
      )}
    </svg>
  );
}

/** Each line hangs over its speaker, as far as the stage's edges allow. One from another room goes at the top. */
function Speech({
  session,
  figures,
  camera,
  window,
}: {
  session: Session;
  figures: Figure[];
  camera: Point;
  window: Size;
}) {
  const speeches = session.play.view.lines.map((line) => {
    const figure = figures.find(({ thing }) => thing.name === line.speaker);
    const [x, top, width] =
      figure?.look || !figure?.outline ? (figure?.rect ?? [camera[0], camera[1], window[0]]) : boundsOf(figure.outline);
    const style = {
      "--x": (x + width / 2 - camera[0]) / window[0],
      "--y": (top - camera[1]) / window[1],
      color: colorOf(session, line.speaker),
    };
    return (
      <div key={keyOf(line)} class="speech" style={style}>
        <p>{line.text}</p>
      </div>
    );
  });
  return <>{speeches}</>;
}
