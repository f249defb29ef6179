import { readFileSync } from "node:fs";
import { expect, test } from "vitest";

type Colour = { rgb: number[]; alpha: number };

const TOKENS = readFileSync(new URL("tokens.css", import.meta.url), "utf8");
const THEMES = ["light", "dark"];
const SURFACES = ["frame", "surface", "sunken", "well", "raised", "thumb"];
const TONES = ["accent", "success", "warning", "danger"];
/** The strongest tint of a tone that text is drawn on: an added or a removed line in a gate. */
const TINT = 0.13;

function token(name: string, theme: string): Colour {
  const values = TOKENS.match(new RegExp(`--${name}: (.*);`))[1].match(/#\w+/g);
  const hex = theme === "light" ? values[0] : values.at(-1);
  const [red, green, blue, alpha = 1] = hex.match(/\w\w/g).map((pair) => Number.parseInt(pair, 16) / 255);
  return { rgb: [red, green, blue], alpha };
}

function over(below: Colour, { rgb, alpha }: Colour): Colour {
  return { rgb: rgb.map((part, at) => part * alpha + below.rgb[at] * (1 - alpha)), alpha: 1 };
}

/** The ratio as WCAG 2 defines it. */
function contrast(...pair: Colour[]): number {
  const [one, other] = pair.map(({ rgb }) => {
    const [red, green, blue] = rgb.map((part) =>
      part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4,
    );
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  });
  return Math.max(one / other, other / one);
}

/** Each surface: bare, hovered, selected and tinted. With `chips`, also a tag or a key on each, in `text-2`. */
function backgrounds(theme: string, chips: boolean): [string, Colour][] {
  const films: [string, Colour][] = [
    ["hover", token("hover", theme)],
    ["selected", token("selected", theme)],
    ...TONES.map((tone) => [tone, { ...token(tone, theme), alpha: TINT }]),
  ];
  const all = SURFACES.flatMap((name) => {
    const surface = token(name, theme);
    // The thumb of a segmented control has nothing drawn over it.
    const filmed =
      name === "thumb" ? [] : films.map(([film, colour]) => [`${film} on ${name}`, over(surface, colour)]);
    return [[name, surface], ...filmed];
  });
  const chip = ([name, colour]) => [`a chip on ${name}`, over(colour, token("hover", theme))];
  return chips ? [...all, ...all.map(chip)] : all;
}

function tooFaint(text: string, theme: string, behind: [string, Colour][]): string[] {
  return behind
    .map(([name, colour]) => ({ name, ratio: contrast(token(text, theme), colour) }))
    .filter(({ ratio }) => ratio < 4.5)
    .map(({ name, ratio }) => `${text} on ${name}: ${ratio.toFixed(2)}`);
}

test("black on white is 21 to 1, and #777777 on white just misses 4.5", () => {
  const grey = (level: number): Colour => ({ rgb: [level, level, level], alpha: 1 });
  expect(contrast(grey(0), grey(1))).toBeCloseTo(21);
  expect(contrast(grey(0x77 / 255), grey(1))).toBeCloseTo(4.48);
});

test.each(THEMES)("plain and muted text reach 4.5:1 on every %s background", (theme) => {
  const onChips = ["text", "text-2"].flatMap((text) => tooFaint(text, theme, backgrounds(theme, true)));
  expect([...onChips, ...tooFaint("text-3", theme, backgrounds(theme, false))]).toEqual([]);
});

test.each(THEMES)("coloured text reaches 4.5:1 on every %s background", (theme) => {
  const texts = [...TONES, "code-keyword", "code-string"];
  expect(texts.flatMap((text) => tooFaint(text, theme, backgrounds(theme, false)))).toEqual([]);
});

test.each(THEMES)("a filled button's label reaches 4.5:1 in the %s theme", (theme) => {
  const fills = ["accent-fill", "danger-fill"].map((name) => [name, token(name, theme)]);
  expect(tooFaint("on-fill", theme, fills)).toEqual([]);
});
