import { artOfRoom, entry, type Size } from "../game/art.js";
import type { Session } from "../game/session.js";
import type { Hand } from "./hand.js";
import { Frames, pictureOf, Space, useMeasure, usePlace } from "./picture.js";
import { Room } from "./room.js";
import { extentOf, layOut, Scene } from "./scene.js";

/** Of a room whose background hasn't loaded, and may never. */
const usualSize: Size = [640, 400];

/** The picture: a room, a production's scene over it, and overlays over both. It is as large as fits. */
export function Stage({ session, hand }: { session: Session; hand: Hand }) {
  const { game, play } = session;
  const { art } = game;
  const measure = useMeasure();
  const room = pictureOf(game, artOfRoom(art, play.view.room).background);
  const backdrop = pictureOf(game, entry(art.scenes, play.view.scene)?.background);
  const sprites = layOut(game, play.view.sprites, measure);
  const size = art.size ?? measure(room ?? backdrop) ?? (room ? usualSize : extentOf(sprites));
  const kind = `stage ${art.pixelated ? "pixelated" : ""} ${(room ?? backdrop) ? "" : "unpainted"}`;
  return (
    <div class={kind} style={{ "--width": size[0], "--height": size[1] }}>
      <Space value={size}>
        {room && (
          <Room key={play.view.room} session={session} hand={hand} background={room} window={size} measure={measure} />
        )}
        {backdrop && !room && <Frames key={play.view.scene} picture={backdrop} />}
        <Scene session={session} sprites={sprites} />
        <Overlays session={session} hand={hand} />
      </Space>
    </div>
  );
}

function Overlays({ session, hand }: { session: Session; hand: Hand }) {
  const { game, play, wording } = session;
  const place = usePlace();
  const parts = play.view.overlays.flatMap(({ name, texts }) => {
    const art = entry(game.art.overlays, name);
    const placed = Object.entries(art?.texts ?? {}).map(([key, { rect, color, size = 18 }]) => (
      <p key={`${name} ${key}`} class="overlay" role="status" style={{ ...place(rect), color, "--size": size }}>
        {entry(texts, key)}
      </p>
    ));
    const buttons = (art?.buttons ?? []).map((button, at) => {
      const [text, picture] = [wording.text(button.text), pictureOf(game, button.picture)];
      return (
        button.rect && (
          <button
            key={`${name} ${at}`}
            class={picture ? "sprite" : "overlay"}
            style={place(button.rect)}
            aria-label={text}
            onClick={() => hand.press(button)}
          >
            {picture ? <Frames picture={picture} /> : text}
          </button>
        )
      );
    });
    return [...placed, ...buttons];
  });
  return <>{parts}</>;
}

/** The overlays' texts that have no place in a picture. */
export function Captions({ session: { game, play }, staged }: { session: Session; staged: boolean }) {
  const captions = play.view.overlays.flatMap(({ name, texts }) =>
    Object.entries(texts).filter(([key]) => !staged || !entry(entry(game.art.overlays, name)?.texts, key)),
  );
  return (
    <div class="captions" role="status">
      {captions.map(([key, text]) => (
        <p key={key}>{text}</p>
      ))}
    </div>
  );
}
