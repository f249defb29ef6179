import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build, mergeConfig, type Rolldown } from "vite";
import { expect, test, vi } from "vitest";
import config from "../../vite.config";

/** React is about half of it. Each 100 kB more delays the first screen by some 15 ms. */
const BYTES_MAX = 450_000;
const HEAVY = /node_modules\/(@base-ui|@dnd-kit|cmdk|lowlight|highlight\.js|react-markdown|micromark|diff)\//;

/** Builds in a folder of its own, since Vite allows one build in each and cargo may be running another. */
async function buildChunks(): Promise<Rolldown.OutputChunk[]> {
  const root = mkdtempSync(join(tmpdir(), "drover-ui-"));
  writeFileSync(join(root, "package.json"), "{}");
  const options = { write: false, rolldownOptions: { input: join(import.meta.dirname, "../main.tsx") } };
  vi.stubEnv("NODE_ENV", "production");
  try {
    const built = await build(
      mergeConfig(config, { root, configFile: false, logLevel: "error", build: options }),
    );
    return (built as Rolldown.RolldownOutput).output.filter((file) => file.type === "chunk");
  } finally {
    vi.unstubAllEnvs();
    rmSync(root, { recursive: true });
  }
}

/** A chunk, and all that must be loaded before it can run. */
function withImports(first: Rolldown.OutputChunk[], chunks: Rolldown.OutputChunk[]): Rolldown.OutputChunk[] {
  const needed = new Set(first);
  for (const { imports } of needed) {
    for (const chunk of chunks.filter(({ fileName }) => imports.includes(fileName))) needed.add(chunk);
  }
  return [...needed];
}

test("the first screen's script is one small file, and Needs you adds no heavy library", async () => {
  const chunks = await buildChunks();
  const holding = (module: string): Rolldown.OutputChunk[] =>
    withImports(
      chunks.filter(({ moduleIds }) => moduleIds.some((id) => id.endsWith(module))),
      chunks,
    );

  const [first, inbox] = [holding("/main.tsx"), holding("/InboxPage.tsx")];
  expect(first).toHaveLength(1);
  expect(first[0].code.length).toBeLessThan(BYTES_MAX);
  expect(inbox).toContain(first[0]);
  expect(inbox.flatMap(({ moduleIds }) => moduleIds.filter((id) => HEAVY.test(id)))).toEqual([]);
}, 60_000);
