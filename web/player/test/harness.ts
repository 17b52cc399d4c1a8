import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { after, type TestContext } from "node:test";
import { pathToFileURL } from "node:url";

import type axe from "axe-core";
import { type BrowserContextOptions, chromium, type Locator, type Page } from "playwright-core";

export const screens = {
  desktop: { viewport: { width: 1280, height: 760 } },
  phone: { viewport: { width: 375, height: 667 }, hasTouch: true, isMobile: true, colorScheme: "dark" },
} satisfies Record<string, BrowserContextOptions>;

export const program = resolve(process.env.FABULA ?? "build/fabula");
const scratch = mkdtempSync(join(tmpdir(), "fabula-player-"));
const browser = await chromium.launch({
  executablePath: execFileSync("which", [process.env.CHROMIUM ?? "chromium"], { encoding: "utf8" }).trim(),
  args: [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ],
});
after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

export function fabula(args: string[], options: { cwd?: string; input?: string } = {}): string {
  return execFileSync(program, args, { encoding: "utf8", stdio: "pipe", ...options });
}

/** A new folder with these files. */
export function folder(files: Record<string, string | Uint8Array> = {}): string {
  const root = mkdtempSync(join(scratch, "game-"));
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), contents);
  }
  return root;
}

/** The URL of a game's page, as one file or in a folder. */
export function exported(game: string, as: "file" | "folder" = "file"): string {
  const output = join(folder(), as === "file" ? "game.html" : "site");
  fabula(["export", game, "-o", output]);
  return pathToFileURL(as === "file" ? output : join(output, "index.html")).href;
}

interface Visit extends BrowserContextOptions {
  /** Leaves the page its real clock. Otherwise time passes only by `wait`. */
  realTime?: boolean;
  /** Runs before the page's own script. */
  prepare?: () => void;
}

/** Opens a page in a fresh profile. The test fails if the page throws, or asks for anything from elsewhere. */
export async function visit(test: TestContext, url: string, options: Visit = {}): Promise<Player> {
  const { realTime, prepare, ...screen } = options;
  const context = await browser.newContext({ ...screens.desktop, reducedMotion: "reduce", ...screen });
  const page = await context.newPage();
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => {
    const { protocol, origin } = new URL(request.url());
    if (protocol.startsWith("http") && origin !== new URL(url).origin) faults.push(`request for ${request.url()}`);
  });
  test.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  if (!realTime) await page.clock.pauseAt(Date.now());
  if (prepare) await page.addInitScript(prepare);
  await page.goto(url);
  return new Player(page, screen.hasTouch ?? false);
}

/** What a person does with the page. */
export class Player {
  constructor(
    readonly page: Page,
    private readonly touches: boolean,
  ) {}

  async hit(target: Locator, position?: { x: number; y: number }): Promise<void> {
    await (this.touches ? target.tap({ position }) : target.click({ position }));
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  async press(...names: (string | RegExp)[]): Promise<void> {
    for (const name of names) await this.hit(this.button(name));
  }

  /** From the title screen, or in the game. */
  async choose(setting: string, option: string): Promise<void> {
    await this.press(/^(Menu|Saves and settings)$/);
    await this.page.getByLabel(setting).selectOption({ label: option });
    await this.press("Close");
    await this.page.getByRole("dialog").waitFor({ state: "detached" });
  }

  /** With lines that take no real time. */
  async beginQuickly(): Promise<void> {
    await this.choose("Text speed", "All at once");
    await this.press("Begin");
  }

  /** By the names that scripts use. */
  async say(verb: string, ...things: string[]): Promise<void> {
    const named = (name: string, within = "") =>
      this.page.locator(`${within} :is([data-thing="${name}" i], [data-thing$=".${name}" i])`).first();
    const exit = named(things[0] ?? "", ".exits");
    if (verb === "Go" && (await exit.count()) > 0) return this.hit(exit);
    await this.hit(this.page.locator(`[data-verb="${verb}" i]`));
    for (const name of things) await this.hit(named(name));
    const finish = this.page.locator("[data-finish]");
    if (things.length < 2 && (await finish.count()) > 0) await this.hit(finish);
  }

  /** Lets so many milliseconds pass on the page's clock, in the longest frames that it counts in full. */
  async wait(ms: number): Promise<void> {
    for (let left = ms; left > 0; left -= 200) await this.page.clock.fastForward(Math.min(left, 200));
  }

  story(): Promise<string[]> {
    return this.page.getByRole("log").locator("> *").allTextContents();
  }

  async read(text: string): Promise<void> {
    await this.page.getByRole("log").getByText(text).last().waitFor();
  }

  options(): Locator {
    return this.page.locator(".options button:not(.time)");
  }

  /** The path of the file that a button gives. */
  async download(button: string, into = folder()): Promise<string> {
    const [file] = await Promise.all([this.page.waitForEvent("download"), this.press(button)]);
    const path = join(into, file.suggestedFilename());
    await file.saveAs(path);
    return path;
  }

  /** Holds the page to axe's rules of accessibility, and to the screen's width. Axe needs a running clock. */
  async audit(): Promise<void> {
    await this.page.clock.resume();
    await this.page.evaluate(readFileSync(createRequire(resolve("web/package.json")).resolve("axe-core"), "utf8"));
    const faults = await this.page.evaluate(async () => {
      const { violations } = await (window as unknown as { axe: typeof axe }).axe.run();
      const cut = [...document.querySelectorAll("button:not(.group > *)")].filter(
        (one) => one.getBoundingClientRect().right > innerWidth,
      );
      return [
        ...violations.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html).join(" ")}`),
        ...cut.map(({ outerHTML }) => `off the screen: ${outerHTML}`),
      ];
    });
    assert.deepEqual(faults, []);
  }
}
