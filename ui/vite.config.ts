import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  build: {
    // The content security policy allows no data: URLs.
    assetsInlineLimit: 0,
    // The bundle is read from disk, where one file is quicker than many.
    chunkSizeWarningLimit: 1500,
    reportCompressedSize: false,
  },
});
