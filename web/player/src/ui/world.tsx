import type { Point, Value } from "@fabula/runtime";
import { useEffect, useReducer, useRef } from "preact/hooks";

import type { Play } from "../game/play.js";
import { boundsOf } from "../game/staging.js";
import { textOf } from "../game/transcript.js";

const [mostRows, mostDots, redrawEvery] = [12, 2000, 100];

function isPoint(value: Value): value is Point {
  return Array.isArray(value) && value.length === 2 && value.every((part) => Number.isFinite(part));
}

function cellOf(value: Value | undefined): string {
  if (typeof value === "number") return Number.isInteger(value) ? String(value) : value.toFixed(1);
  return Array.isArray(value) ? value.map(cellOf).join(", ") : textOf(value);
}

/** A plain view of an REA world: a plot of whatever has a place, and a table for each type. */
export function World({ play }: { play: Play }) {
  // Columns change without the view changing.
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  useEffect(() => {
    const timer = setInterval(() => redraw(undefined), redrawEvery);
    return () => clearInterval(timer);
  }, []);

  const types = play.view.types.map(({ name, count, fields }) => {
    const columns = fields.map((field) => play.vm.column(name, field, mostRows));
    const placed = fields.filter((_, at) => isPoint(columns[at]?.[0] ?? null));
    const place = placed.find((field) => /^position$/i.test(field)) ?? placed[0];
    const dots = place === undefined ? [] : play.vm.column(name, place, mostDots).filter(isPoint);
    return {
      name,
      count,
      fields,
      columns,
      dots,
      names: count <= mostDots ? play.vm.names(name).slice(0, mostRows) : [],
    };
  });

  // The plot only grows, so that what stands still is seen to.
  const corners = useRef<Point[]>([]);
  const seen = [...corners.current, ...types.flatMap(({ dots }) => dots)];
  const [x, y, width, height] = boundsOf(seen);
  corners.current =
    seen.length === 0
      ? []
      : [
          [x, y],
          [x + width, y + height],
        ];
  const unit = Math.max(width, height * 2, 1) / 100;

  return (
    <div class="world" tabIndex={0}>
      {seen.length > 0 && (
        <svg viewBox={[x - 8 * unit, y - 6 * unit, width + 16 * unit, height + 12 * unit].join(" ")} aria-hidden="true">
          {types.map(({ name, dots, names }, kind) => (
            <g key={name} style={{ "--kind": kind }} font-size={2.4 * unit}>
              {dots.map(([cx, cy], row) => (
                <g key={row} transform={`translate(${cx} ${cy})`}>
                  <circle r={(names[row]?.includes("#") === false ? 1.5 : 0.7) * unit} />
                  {names[row]?.includes("#") === false && <text y={4.2 * unit}>{names[row]}</text>}
                </g>
              ))}
            </g>
          ))}
        </svg>
      )}
      {types.map(({ name, count, fields, columns, names }, kind) => (
        <table key={name} style={{ "--kind": kind }}>
          <thead>
            <tr>
              <th>{`${name} (${count})`}</th>
              {fields.map((field) => (
                <th key={field}>{field}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {Array.from({ length: Math.min(count, mostRows) }, (_, row) => (
              <tr key={row}>
                <th scope="row">{names[row] ?? row + 1}</th>
                {columns.map((column, at) => (
                  <td key={at}>{cellOf(column[row])}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      ))}
    </div>
  );
}
