import { createContext } from "preact";
import { useContext, useEffect, useReducer, useState } from "preact/hooks";

import { type Animation, entry, type Rect, type Size } from "../game/art.js";
import type { Game } from "../game/bundle.js";

/** A picture of the art, with URLs as its frames. */
export function pictureOf({ art, files }: Game, name: string | undefined): Animation | undefined {
  if (name === undefined) return undefined;
  const declared = entry(art.pictures, name) ?? name;
  const animation = typeof declared === "string" ? { frames: [declared] } : declared;
  const frames = animation.frames.flatMap((file) => entry(files, file) ?? []);
  return frames.length === 0 ? undefined : { ...animation, frames };
}

export function Still({ game, name, ...props }: { game: Game; name: string | undefined; class: string }) {
  const picture = pictureOf(game, name);
  return picture ? <img {...props} src={picture.frames[picture.first ?? 0]} alt="" /> : null;
}

/** Gives a picture's size in pixels, or nothing until it has loaded. Then the caller is drawn again. */
export type Measure = (picture: Animation | undefined) => Size | undefined;

export function useMeasure(): Measure {
  const [images] = useState(() => new Map<string, HTMLImageElement>());
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  const load = (url: string) => {
    const image = images.get(url) ?? Object.assign(new Image(), { src: url, onload: () => redraw(undefined) });
    images.set(url, image);
    return image;
  };
  return (picture) => {
    const image = picture?.frames.map(load)[picture.first ?? 0];
    return image?.naturalWidth ? [image.naturalWidth, image.naturalHeight] : undefined;
  };
}

/** The size, in game pixels, of the box in which things are being placed. */
export const Space = createContext<Size>([1, 1]);

export function usePlace(): (rect: Rect) => Record<"left" | "top" | "width" | "height", string> {
  const [width, height] = useContext(Space);
  const percent = (length: number, whole: number) => `${(100 * length) / whole}%`;
  return ([x, y, w, h]) => ({
    left: percent(x, width),
    top: percent(y, height),
    width: percent(w, width),
    height: percent(h, height),
  });
}

/** Fills its parent. All frames stay in the page, so that none flickers as it is decoded. Give it its name as a key. */
export function Frames({ picture, mirror = false }: { picture: Animation; mirror?: boolean }) {
  const { frames, ms = 150, loop = true, first = 0 } = picture;
  const [steps, step] = useReducer((count: number) => count + 1, 0);
  useEffect(() => {
    if (frames.length < 2) return undefined;
    const timer = setInterval(() => step(undefined), ms);
    return () => clearInterval(timer);
  }, [frames.length, ms]);
  const shown = loop ? (first + steps) % frames.length : Math.min(first + steps, frames.length - 1);
  const kind = mirror === (picture.mirror ?? false) ? "frame" : "frame mirrored";
  return (
    <>
      {frames.map((url, at) => (
        <img
          key={at}
          class={kind}
          src={url}
          alt=""
          draggable={false}
          style={{ visibility: at === shown ? "visible" : "hidden" }}
        />
      ))}
    </>
  );
}
