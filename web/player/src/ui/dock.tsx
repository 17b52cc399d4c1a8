import { useLayoutEffect, useRef } from "preact/hooks";

import { type Button, entry } from "../game/art.js";
import { isWhole, wordsOf } from "../game/sentence.js";
import type { Session } from "../game/session.js";
import { capitalized } from "../game/wording.js";
import type { Hand } from "./hand.js";

interface Props {
  session: Session;
  hand: Hand;
}

/** The game milliseconds that the Wait button lets pass. */
const aWhile = 5000;

/** The controls that fit the moment. */
export function Dock({ session, hand }: Props) {
  const { view, quit } = session.play;
  if (quit || (view.over && view.due === null)) return <End session={session} />;
  if (view.options.length > 0) return <Options session={session} hand={hand} />;
  return (
    <>
      <SentenceLine session={session} hand={hand} />
      <Verbs session={session} hand={hand} />
      {hand.order?.takes === "text" && (
        <Field label={session.wording.text(hand.order.text) ?? ""} submit={hand.text} session={session} />
      )}
      {view.asks && (
        <Field
          label={session.wording.say("Your answer")}
          numeric
          submit={(text) => hand.answer(Number(text))}
          session={session}
        />
      )}
    </>
  );
}

function End({ session }: { session: Session }) {
  const { say } = session.wording;
  return (
    <div class="end">
      <p role="status">{say("The end")}</p>
      <button class="primary" onClick={() => session.restart()}>
        {say("Play again")}
      </button>
    </div>
  );
}

function Options({ session, hand }: Props) {
  const { options, busy } = session.play.view;
  const { say } = session.wording;
  return (
    <div class="options" role="group" aria-label={say("Your answer")}>
      {options.map((text, at) => (
        <button key={`${at} ${text}`} onClick={() => hand.answer(at + 1)}>
          <kbd aria-hidden="true">{at + 1}</kbd>
          <span>{text}</span>
        </button>
      ))}
      {(busy || session.settings.patient) && <Time session={session} />}
    </div>
  );
}

/** Skips what is going on, or lets time pass for a player whose clock stands still. */
function Time({ session }: { session: Session }) {
  const { say } = session.wording;
  const { settings, play } = session;
  if (play.view.due !== null) {
    return (
      <button class="time" onClick={() => session.skip()}>
        {say(settings.speed === "manual" && play.view.busy ? "Next" : "Skip")}
      </button>
    );
  }
  return settings.patient ? (
    <button class="time" onClick={() => session.wait(aWhile)}>
      {say("Wait")}
    </button>
  ) : null;
}

/** The sentence so far, with the thing under the pointer in its next place. */
function sentenceOf({ wording, play: { view }, held }: Session, { draft, pointed, order, tied }: Hand): string {
  if (held?.deed !== undefined) return held.deed;
  if (order) return `${wording.text(order.text) ?? ""} …`;
  if (tied) return "";
  const { verb, first } = draft;
  if (pointed !== null && pointed !== first) {
    const exit = view.things.find(({ name }) => name === pointed)?.exit ?? undefined;
    const words =
      verb !== undefined && first !== undefined
        ? { verb, first, second: pointed }
        : { verb: verb ?? exit, first: pointed };
    return wordsOf(view, wording, words);
  }
  const words = wordsOf(view, wording, draft);
  return words && `${words} ${verb !== undefined && first !== undefined ? wording.joiner(verb) : ""} …`;
}

function SentenceLine({ session, hand }: Props) {
  const { wording, play, settings } = session;
  const { view } = play;
  if (view.verbs.length === 0 && view.due === null && !settings.patient && !session.game.art.buttons) return null;
  const sentence = sentenceOf(session, hand);
  const hint = view.verbs.length > 0 ? "Pick a verb and a thing." : "What next?";
  return (
    <div class="sentence">
      <p class={sentence ? "" : "hint"}>{capitalized(sentence) || (!hand.tied && !view.busy && wording.say(hint))}</p>
      <span class="unseen" role="status">
        {sentenceOf(session, { ...hand, pointed: null })}
      </span>
      {isWhole(view, hand.draft) && (
        <button class="primary" data-finish onClick={hand.finish}>
          {wording.say(hand.draft.first === undefined ? "Do it" : "By itself")}
        </button>
      )}
      {(hand.draft.verb ?? hand.draft.first ?? hand.order ?? session.held) && (
        <button class="quiet" onClick={hand.drop}>
          {wording.say("Cancel")}
        </button>
      )}
      <Time session={session} />
    </div>
  );
}

/** The verbs, with the buttons and keys that have no place in the picture. */
function Verbs({ session, hand }: Props) {
  const { game, play, wording } = session;
  const { view } = play;
  const ofOverlays = view.overlays.flatMap(({ name }) => entry(game.art.overlays, name)?.buttons ?? []);
  const buttons = [...(game.art.buttons ?? []), ...ofOverlays];
  const staged = session.pictured() || view.scene !== null;
  const keys = view.keys.filter((name) => !buttons.some(({ key }) => key === name));
  const plain = (button: Button, at: number) => (
    <button
      key={at}
      aria-pressed={button.takes && hand.order === button}
      aria-disabled={view.cutscene}
      onClick={() => hand.press(button)}
    >
      {wording.text(button.text)}
    </button>
  );
  return (
    <div class="verbs" role="group" aria-label={wording.say("Verbs")}>
      {view.verbs.map((verb) => (
        <button
          key={verb}
          data-verb={verb}
          aria-pressed={hand.draft.verb === verb}
          aria-disabled={hand.tied}
          onClick={() => hand.verb(verb)}
        >
          {wording.verb(verb)}
        </button>
      ))}
      {buttons.filter(({ rect }) => !rect || !staged).map(plain)}
      {keys.map((name) => (
        <button
          key={`key ${name}`}
          class="key"
          aria-label={wording.say("Press {}", name)}
          onClick={() => session.give({ kind: "key", name })}
        >
          {capitalized(name)}
        </button>
      ))}
    </div>
  );
}

function Field(props: { session: Session; label: string; numeric?: boolean; submit: (text: string) => void }) {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => input.current?.focus(), []);
  const onSubmit = (event: Event) => {
    event.preventDefault();
    if (!input.current) return;
    props.submit(input.current.value);
    input.current.value = "";
  };
  return (
    <form class="field" onSubmit={onSubmit}>
      <label>
        {props.label}
        {props.numeric ? (
          <input ref={input} required type="number" min={-1e15} max={1e15} />
        ) : (
          <input ref={input} required />
        )}
      </label>
      <button class="primary">{props.session.wording.say("OK")}</button>
    </form>
  );
}
