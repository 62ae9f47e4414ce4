import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  worker: { format: "es" },
  build: {
    // The content security policy lets no font or script come from a data: address.
    assetsInlineLimit: 0,
    // In one file, the rules keep their order whichever screen is opened first.
    cssCodeSplit: false,
    // The page is read from this machine, so its size costs no download.
    chunkSizeWarningLimit: 1500,
    reportCompressedSize: false,
  },
});
