import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";

import { exported, fabula, folder, type Player, visit } from "./harness.js";

declare global {
  interface Window {
    played: Set<HTMLMediaElement>;
  }
}

/** Silence, which the tests tell apart by its length. */
function wav(seconds: number): Buffer {
  const rate = 8000;
  const file = Buffer.alloc(44 + seconds * rate, 128);
  file.write("RIFF....WAVEfmt ");
  file.write("data", 36);
  const words = { 4: file.length - 8, 16: 16, 20: 0x10001, 24: rate, 28: rate, 32: 0x80001, 40: file.length - 44 };
  for (const [at, word] of Object.entries(words)) file.writeUInt32LE(word, Number(at));
  return file;
}

function prepare(): void {
  const played = (window.played = new Set());
  window.Audio = new Proxy(Audio, {
    construct: (Element, [url]: [string]) => {
      const audio = new Element(url);
      played.add(audio);
      return audio;
    },
  });
}

/** Waits until just the sounds of these lengths play. */
async function hear(player: Player, ...seconds: number[]): Promise<void> {
  const playing = () =>
    player.page.evaluate(() => [...window.played].filter(({ paused }) => !paused).map(({ duration }) => duration));
  for (let tries = 0; tries < 200 && String(await playing()) !== String(seconds); ++tries) await setTimeout(50);
  assert.deepEqual(await playing(), seconds);
}

test("sounds play from files beside the page, and a loop goes on after a reload", async (t) => {
  const game = folder({
    "fabula.json": '{"art": {"sounds": {"rain": "rain.wav", "bell": "bell.wav"}}}',
    "rain.wav": wav(40),
    "bell.wav": wav(41),
    "yard.adv": `verbs Ring, Shelter
      room yard { player pip }
      loopSound("rain")
      script ring on Ring pip { playSound("bell") }
      script shelter on Shelter pip { stopSound("rain") }`,
  });
  const player = await visit(t, exported(game, "folder"), { prepare });
  await player.press("Begin");
  await player.say("Ring", "pip");
  await hear(player, 40, 41);
  await player.press("Menu");
  await hear(player);
  await player.page.reload();
  await player.press("Continue");
  await hear(player, 40);
  await player.say("Shelter", "pip");
  await hear(player);
});

test("text and voice follow their languages, and a line lasts as long as its recording", async (t) => {
  const art = { verbs: { Talk: { text: { fr: "Parler à" } } }, words: { Skip: { fr: "Passer" } } };
  const po = (id: string, source: string, text: string) => `msgctxt "${id}"\nmsgid "${source}"\nmsgstr "${text}"\n\n`;
  const game = folder({
    "fabula.json": JSON.stringify({ art }),
    "voice/en/hello.wav": wav(40),
    "voice/fr/hello.wav": wav(41),
    "text/fr.po": po("hello", "Hello.", "Bonjour.") + po("bye", "Goodbye.", "Au revoir."),
    "quay.adv": `verbs Talk
      room quay { player pip character sal }
      script talk on Talk sal { sal: "Hello." #id:hello
        Choose { option "Goodbye." #id:bye do log("Gone.") } }`,
  });
  const player = await visit(t, exported(game), { prepare, locale: "fr-CA" });
  await player.press("Begin", "Parler à", "sal");
  await player.read("Bonjour.");
  await hear(player, 41);
  await player.choose("Voice", "English");
  await hear(player, 40);
  await player.wait(4000);
  await player.button("Passer").waitFor();
  await player.page.evaluate(() => {
    for (const audio of window.played) audio.currentTime = audio.duration;
  });
  await hear(player);
  await player.wait(400);
  await player.button("Au revoir.").waitFor();
  await player.choose("Language", "English");
  await player.press("Goodbye.", "Menu");
  const report = await player.download("Report a problem");
  assert.match(fabula(["run", game, "--quiet", "--input", report]), /Bonjour\.\n(.*\n)*Gone\./);
});
