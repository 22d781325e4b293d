// Starts the Chromium that CHROMIUM names. Playwright turns its background requests off.

const { chromium } = require("playwright-core");

exports.launch = () =>
  chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ["--disable-gpu", "--disable-quic"],
    // Chromium's sandbox does not start as root.
    chromiumSandbox: process.getuid?.() !== 0,
  });
