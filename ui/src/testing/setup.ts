import "@testing-library/jest-dom/vitest";
import { configure } from "@testing-library/react";
import { afterEach, expect, vi } from "vitest";
import { resetHost } from "./host";
import { closeWindow } from "./render";
import { resetStorage } from "./stores";

vi.mock("../api/host", async (real) => (await import("./host")).fakeOf(await real()));
vi.mock("../lib/store", async (real) => (await import("./stores")).watched(await real()));

// A wait ends as soon as its condition holds, so a long limit costs nothing and suits a busy machine.
configure({ asyncUtilTimeout: 8000 });

afterEach(() => {
  closeWindow();
  resetStorage();
  vi.useRealTimers();
  expect(resetHost(), "requests that the test did not answer").toEqual([]);
});
