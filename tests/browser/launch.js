// Starts the browser that BROWSER names: Firefox if its name says so, and otherwise Chromium.
// Playwright turns their background requests off.

const { chromium, firefox } = require("playwright-core");

const executablePath = process.env.BROWSER;

exports.launch = () =>
  /firefox[^/]*$/.test(executablePath)
    ? // This channel drives a stock Firefox, through WebDriver BiDi. Playwright 1.65 needs more of it than the ESR has.
      firefox.launch({ executablePath, channel: "moz-firefox" })
    : chromium.launch({
        executablePath,
        args: ["--disable-gpu", "--disable-quic"],
        // Chromium's sandbox does not start as root.
        chromiumSandbox: process.getuid?.() !== 0,
      });
