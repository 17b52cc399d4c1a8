import { useLayoutEffect, useMemo, useRef } from "preact/hooks";

import { artOfThing } from "../game/art.js";
import type { Session } from "../game/session.js";
import type { Entry } from "../game/transcript.js";

/** A speaker's colour on a dark ground. Without art, one that follows from the name. */
export function colorOf({ game, play }: Session, speaker: string): string {
  const hue = Array.from(speaker).reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 280, 0) + 70;
  return artOfThing(game.art, speaker).color ?? `hsl(${speaker === play.view.player ? 38 : hue} 75% 72%)`;
}

function Paragraph({ session, entry, continues }: { session: Session; entry: Entry; continues: boolean }) {
  const { kind, text, speaker = "" } = entry;
  if (kind === "heading") return <h2>{text}</h2>;
  if (kind !== "line") return <p class={kind}>{text}</p>;
  return (
    <p class={continues ? "line continues" : "line"} style={{ "--speaker": colorOf(session, speaker) }}>
      <b>{session.wording.speaker(speaker)}</b> {text}
    </p>
  );
}

/** The transcript. A screen reader reads out what is added to it. */
export function Story({ session }: { session: Session }) {
  const { play, wording } = session;
  const { transcript } = play;
  const scroller = useRef<HTMLDivElement>(null);
  /** Whether the reader is at the end, rather than looking back. */
  const following = useRef(true);
  const follow = () => {
    if (following.current) scroller.current?.scrollTo(0, scroller.current.scrollHeight);
  };
  const lastDeed = transcript.filter(({ kind }) => kind === "deed").at(-1);
  useLayoutEffect(() => {
    following.current = true;
  }, [lastDeed, play]);
  useLayoutEffect(follow, [transcript]);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(follow);
    if (scroller.current) observer.observe(scroller.current);
    return () => observer.disconnect();
  }, []);
  const top = useRef(0);
  const onScroll = ({ currentTarget: box }: { currentTarget: HTMLElement }) => {
    const atEnd = box.scrollHeight - box.scrollTop - box.clientHeight < 40;
    if (atEnd || box.scrollTop < top.current) following.current = atEnd;
    top.current = box.scrollTop;
  };

  const paragraphs = useMemo(
    () =>
      transcript.map((entry, at) => (
        <Paragraph
          key={entry.number}
          session={session}
          entry={entry}
          continues={transcript[at - 1]?.speaker === entry.speaker}
        />
      )),
    [transcript, wording],
  );
  const skip = () => {
    if (play.view.busy && getSelection()?.isCollapsed) session.skip();
  };
  return (
    <div
      ref={scroller}
      class="story"
      role="log"
      tabIndex={0}
      aria-label={wording.say("The story so far")}
      onScroll={onScroll}
      onClick={skip}
    >
      {paragraphs}
    </div>
  );
}
