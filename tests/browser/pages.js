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
  const has = (file) => fs.existsSync(path.join(cwd, file));
  const source = has("config") ? ["--source", has("plans") ? "config/live" : "config"] : ["--no-source"];
  const input = has("plans") ? "plans" : "plan.json";
  return execFileSync(process.env.TFPLAN_EXPLAIN, [...source, input, ...flags], { cwd, encoding: "utf8", stdio: "pipe" });
}

const recorded = (name) => JSON.parse(fs.readFileSync(path.join(__dirname, "../../testdata", name, "plan.json"), "utf8"));

/** Makes a case of these plans, each by its file's path, and gives what `open` takes for it. */
function caseOf(name, plans) {
  for (const [file, plan] of Object.entries(plans)) {
    fs.mkdirSync(path.dirname(path.join(folder, name, file)), { recursive: true });
    fs.writeFileSync(path.join(folder, name, file), JSON.stringify(plan));
  }
  return path.join(folder, name);
}

/** A plan that updates `count` instances of `terraform_data.one`. `values` gives the old and new arguments of each. */
function planOfMany(count, values) {
  const plan = recorded("two-resources");
  const [one] = plan.resource_changes;
  plan.resource_changes = Array.from({ length: count }, (_, index) => {
    const [before, after] = values(index);
    const change = { actions: ["update"], before, after, after_unknown: {}, before_sensitive: {}, after_sensitive: {} };
    return { ...one, address: `${one.address}[${index}]`, index, change };
  });
  return plan;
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

function isUncovered(element) {
  const box = element.getClientRects()[0];
  return Boolean(box) && element.contains(document.elementFromPoint(box.left + Math.min(10, box.width / 2), box.top + 8));
}

/** Waits until the element is in the window with nothing over it. */
async function inView(locator) {
  await locator.page().waitForFunction(isUncovered, await locator.elementHandle());
}

/** Waits until the page has not scrolled for a few frames, and gives its position. */
const settled = (page) =>
  page.evaluate(async () => {
    for (let still = 0, last = NaN; still < 12; last = scrollY) {
      await new Promise(requestAnimationFrame);
      still = scrollY === last ? still + 1 : 0;
    }
    return scrollY;
  });

/** Asserts that the element is in the window, and uncovered, once the page has come to rest. Gives its top. */
async function staysInView(locator) {
  await inView(locator);
  await settled(locator.page());
  assert.ok(await locator.evaluate(isUncovered), `${locator} has left the window`);
  return locator.evaluate((element) => element.getBoundingClientRect().top);
}

/** Clicks where the element is. Playwright's own click may scroll first. */
async function clickInPlace(locator) {
  const box = await locator.boundingBox();
  await locator.page().mouse.click(box.x + box.width / 2, box.y + box.height / 2);
}

const hasFocus = (locator) => locator.evaluate((element) => element.contains(document.activeElement));

module.exports = {
  byId,
  caseOf,
  clickInPlace,
  explain,
  hasFocus,
  inView,
  open,
  planOfMany,
  recorded,
  settled,
  shown,
  staysInView,
};
