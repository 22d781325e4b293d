// What the tests share: a browser, and pages made from the recorded plans.

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, before } = require("node:test");
const { pathToFileURL } = require("node:url");
const { launch } = require("./launch.js");

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "review-page-"));
let browser;

before(async () => (browser = await launch()));
after(async () => {
  await browser.close();
  fs.rmSync(folder, { recursive: true });
});

function explain(name, ...flags) {
  const cwd = path.resolve(__dirname, "../../testdata", name);
  const input = fs.existsSync(path.join(cwd, "plans")) ? ["config/live", "plans"] : ["config", "plan.json"];
  return execFileSync(process.env.TFPLAN_EXPLAIN, ["--source", ...input, ...flags], { cwd, encoding: "utf8" });
}

/** Opens a case's page. The test fails if the page makes a request, opens a dialog or logs anything. */
async function open(t, name, { flags = [], hash = "", edit = String, ...options } = {}) {
  const file = path.join(folder, `${path.basename(name)}.html`);
  explain(name, "--format", "html", "-o", file, ...flags);
  fs.writeFileSync(file, edit(fs.readFileSync(file, "utf8")));
  const url = pathToFileURL(file).href;
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
  page.setDefaultTimeout(15_000);
  const faults = [];
  page.on("request", (request) => request.url() === url || faults.push(request.url()));
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  t.after(async () => {
    await page.close();
    if (edit === String) assert.deepEqual(faults, []);
  });
  await page.goto(url + hash);
  return page;
}

const byId = (page, id) => page.locator(`[id="${id}"]`);
const shown = (page) => page.locator(".entry:not([hidden])").evaluateAll((all) => all.map((entry) => entry.id));

/** Waits until the element is in the window with nothing over it. */
async function inView(locator) {
  const isUncovered = (element) => {
    const box = element.getClientRects()[0];
    return box && element.contains(document.elementFromPoint(box.left + 10, box.top + 8));
  };
  await locator.page().waitForFunction(isUncovered, await locator.elementHandle());
}

/** Waits for two frames, by when the page has scrolled if it is going to, and gives its position. */
const settled = (page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done(scrollY)))));

module.exports = { byId, explain, folder, inView, open, settled, shown };
