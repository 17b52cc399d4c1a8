import type { Entity, Point, TileMap } from "@fabula/runtime";

import { clamp } from "../game/staging.js";
import type { Hand } from "./hand.js";

const mostInView: Point = [32, 20];

/** A plain view of a map, around the player. The list of entities beside it does for a screen reader. */
export function TileMapView({ map, entities, hand }: { map: TileMap; entities: Entity[]; hand: Hand }) {
  const [width, height] = [Math.min(map.width, mostInView[0]), Math.min(map.height, mostInView[1])];
  const [focusX, focusY] = entities.find(({ player }) => player)?.position ?? [0, 0];
  const left = clamp(Math.round(focusX - width / 2), 0, map.width - width);
  const top = clamp(Math.round(focusY - height / 2), 0, map.height - height);
  const tiles = (kind: string) =>
    map.rows
      .slice(top, top + height)
      .flatMap((row, y) =>
        Array.from(row.slice(left, left + width), (tile, x) =>
          tile === kind ? `M${left + x} ${top + y}h1v1h-1z` : "",
        ),
      )
      .join("");
  const onClick = (event: MouseEvent & { currentTarget: Element }) => {
    const box = event.currentTarget.getBoundingClientRect();
    const x = left + ((event.clientX - box.left) / box.width) * width;
    hand.tile([Math.floor(x), Math.floor(top + ((event.clientY - box.top) / box.height) * height)]);
  };
  const inView = ({ position: [x, y] }: Entity) => x > left - 1 && y > top - 1 && x < left + width && y < top + height;
  return (
    <div class="stage" style={{ "--width": width, "--height": height }}>
      <svg
        class="tiles"
        viewBox={`${left} ${top} ${width} ${height}`}
        aria-hidden="true"
        data-map={map.name}
        onClick={onClick}
      >
        <path class="open" d={tiles(".")} />
        <path class="solid" d={tiles("#")} />
        <path class="transport" d={tiles(">")} />
        {entities.filter(inView).map((entity, at) => (
          <g
            key={at}
            class={entity.player ? "entity player" : entity.alive ? "entity" : "entity dead"}
            transform={`translate(${entity.position[0] + 0.5} ${entity.position[1] + 0.5})`}
            onClick={(event) => {
              event.stopPropagation();
              hand.entity(entity);
            }}
          >
            <title>{entity.name}</title>
            <circle r={0.48} />
            <text transform="scale(0.04)">{Array.from(entity.glyph || entity.name)[0]}</text>
          </g>
        ))}
      </svg>
    </div>
  );
}
