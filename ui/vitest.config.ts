import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    // The default leaves a core idle, which is half of a small machine.
    maxWorkers: "100%",
    projects: [
      { test: { name: "units", include: ["src/**/*.test.ts"] } },
      {
        test: {
          name: "components",
          include: ["src/**/*.test.tsx"],
          environment: "happy-dom",
          setupFiles: ["src/testing/setup.ts"],
          // Loading React and the kit takes longer than most files' tests, so the files share one copy.
          isolate: false,
          testTimeout: 30_000,
        },
      },
    ],
  },
});
