import type { Session } from "../game/session.js";
import { languagesOf, type Settings, voiceLanguage } from "../game/settings.js";
import { capitalized } from "../game/wording.js";

const speeds: [Settings["speed"], string][] = [
  ["manual", "Wait for me"],
  ["slow", "Slow"],
  ["normal", "Normal"],
  ["fast", "Fast"],
  ["instant", "All at once"],
];

/** In that language, so that its readers can find it. */
function languageName(tag: string): string {
  try {
    return capitalized(new Intl.DisplayNames(tag, { type: "language" }).of(tag) ?? tag);
  } catch {
    return tag; // BCP 47 has tags that Intl refuses, such as `x-pirate`.
  }
}

function Choice<T extends string>(props: { label: string; value: T; options: [T, string][]; set: (value: T) => void }) {
  return (
    <label class="setting">
      <span>{props.label}</span>
      <select value={props.value} onChange={(event) => props.set(event.currentTarget.value as T)}>
        {props.options.map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

export function Preferences({ session }: { session: Session }) {
  const { game, settings, wording } = session;
  const { say } = wording;
  const named = (tags: string[]) => tags.map((tag): [string, string] => [tag, languageName(tag)]);
  const [languages, voices] = [named(languagesOf(game)), named(Object.keys(game.voices))];
  return (
    <>
      <Choice
        label={say("Text speed")}
        value={settings.speed}
        options={speeds.map(([speed, text]) => [speed, say(text)])}
        set={(speed) => session.configure({ speed })}
      />
      <Choice
        label={say("While I think")}
        value={settings.patient ? "waits" : "runs"}
        options={[
          ["runs", say("Time passes")],
          ["waits", say("Time stands still")],
        ]}
        set={(clock) => session.configure({ patient: clock === "waits" })}
      />
      {languages.length > 1 && (
        <Choice
          label={say("Language")}
          value={wording.language}
          options={languages}
          set={(language) => session.configure({ language })}
        />
      )}
      {voices.length > 0 && (
        <Choice
          label={say("Voice")}
          value={voiceLanguage(game, settings) ?? "off"}
          options={[["off", say("Off")], ...voices]}
          set={(voice) => session.configure({ voice })}
        />
      )}
      {(voices.length > 0 || game.art.sounds) && (
        <label class="setting">
          <span>{say("Volume")}</span>
          <input
            type="range"
            max={1}
            step={0.05}
            value={settings.volume}
            onChange={(event) => session.configure({ volume: event.currentTarget.valueAsNumber })}
          />
        </label>
      )}
    </>
  );
}
