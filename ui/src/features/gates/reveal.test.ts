import { expect, test } from "vitest";
import { reveal } from "./reveal";

test("hidden characters are spelled out, and ordinary ones are kept", () => {
  expect(reveal("rm\u202e a\u200b\r\u001b[2K")).toBe("rm⟨U+202E⟩ a⟨U+200B⟩⟨U+000D⟩⟨U+001B⟩[2K");
  expect(reveal("echo 'é 日本'\n\tls")).toBe("echo 'é 日本'\n\tls");
});
