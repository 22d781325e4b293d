// Uses the review page as a reviewer would. Run it with .ci/browser.

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, before, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { launch } = require("./chromium.js");

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "review-page-"));
let browser;

before(async () => (browser = await launch()));
after(async () => {
  await browser.close();
  fs.rmSync(folder, { recursive: true });
});

function explain(name, ...flags) {
  const options = { cwd: path.join(__dirname, "../../testdata", name), encoding: "utf8" };
  return execFileSync(process.env.TFPLAN_EXPLAIN, ["--source", "config", "plan.json", ...flags], options);
}

/** Opens a case's page. The test fails if the page makes a request, opens a dialog or logs anything. */
async function open(t, name, { flags = [], hash = "", ...options } = {}) {
  const file = path.join(folder, `${name}.html`);
  explain(name, "--format", "html", "-o", file, ...flags);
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
    assert.deepEqual(faults, []);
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

const INSTANCE = "module.fleet.aws_instance.node/worker-1";
const SUBNET = "module.vpc.aws_subnet.private/1";
const subnetLink = (page) => byId(page, `${INSTANCE}:subnet_id`).getByRole("link");

test("a From: link leads to the source attribute, and Back to the link", async (t) => {
  const page = await open(t, "aws-replace-cascade");
  await subnetLink(page).click();
  assert.equal(new URL(page.url()).hash, `#${SUBNET}:id`);
  await inView(page.locator(":target"));
  assert.match(await page.locator(":target").innerText(), /~ id +=.*known after apply/);
  assert.equal(await page.locator(":target").evaluate((line) => getComputedStyle(line).outlineStyle), "solid");

  await page.goBack();
  await inView(subnetLink(page));
  await page.waitForFunction(() => document.activeElement.matches("pre a"));
  await page.goForward();
  await inView(byId(page, `${SUBNET}:id`));
});

test("a link uncovers a target that is filtered out, closed and folded", async (t) => {
  const page = await open(t, "aws-replace-cascade");
  await byId(page, "module.fleet").locator("> summary").click();
  await page.getByRole("searchbox").fill("aws_iam_policy.operators");
  assert.ok(!(await shown(page)).includes(INSTANCE));
  await byId(page, "aws_iam_policy.operators").locator(`pre a[href="#${INSTANCE}:arn"]:visible`).click();
  await inView(byId(page, `${INSTANCE}:arn`));
  assert.equal(await page.getByRole("searchbox").inputValue(), "aws_iam_policy.operators");
});

test("a shared link opens on its resource, whose uses lead onward", async (t) => {
  const page = await open(t, "aws-replace-cascade", { hash: `#${SUBNET}` });
  await inView(byId(page, SUBNET));
  await byId(page, SUBNET).locator(".uses").getByRole("link", { name: '"worker-1"].subnet_id' }).click();
  await inView(byId(page, `${INSTANCE}:subnet_id`));
});

test("a box of the picture leads to its diff", async (t) => {
  const page = await open(t, "aws-replace-cascade");
  await page.locator(".picture").getByRole("link", { name: "replace module.vpc.aws_subnet.private[1]" }).click();
  await inView(byId(page, SUBNET));
});

test("the keyboard shows a route with files and lines", async (t) => {
  const page = await open(t, "aws-replace-cascade", { hash: `#${INSTANCE}:subnet_id` });
  await inView(subnetLink(page));
  await page.keyboard.press("Tab");
  const route = await page.getByRole("tooltip").innerText();
  assert.match(route, /^set at modules\/fleet\/\S+:\d+\n(via .*\n)*via .*\(\S+\.tf:\d+\)\n(via .*\n)*from module\.vpc/);
  await page.keyboard.press("Escape");
  assert.equal(await page.getByRole("tooltip").count(), 0);
});

test("filters and search narrow the list together", async (t) => {
  const page = await open(t, "aws-replace-cascade");
  const everything = await shown(page);
  await page.getByRole("checkbox", { name: "replace" }).check();
  assert.equal((await shown(page)).length, 8);
  await page.keyboard.press("/");
  await page.keyboard.type("SECURITY-audit name");
  assert.deepEqual(await shown(page), ["module.audit.aws_sns_topic.this"]);
  assert.equal(await page.getByRole("status").innerText(), `1 of ${everything.length} shown`);
  assert.equal(await page.locator("nav a:visible").count(), 1);

  await page.keyboard.type(" (nowhere");
  await page.getByRole("button", { name: "Clear the filters" }).click();
  assert.deepEqual(await shown(page), everything);
  await page.locator(".counts").getByRole("link", { name: "read" }).click();
  assert.deepEqual(await shown(page), ["module.audit.data.aws_iam_policy_document.topic"]);
});

test("a search unfolds an entry that matches only in folded lines", async (t) => {
  const page = await open(t, "aws-replace-cascade");
  await page.getByRole("searchbox").fill("primary_network_interface_id");
  await byId(page, INSTANCE).getByText("primary_network_interface_id").waitFor();
});

test("without scripts, links and the switch still work", async (t) => {
  const page = await open(t, "aws-replace-cascade", { javaScriptEnabled: false, hash: `#${INSTANCE}:arn` });
  assert.ok(await byId(page, `${INSTANCE}:arn`).isVisible());
  assert.equal(await page.getByRole("searchbox").count(), 0);
  const route = byId(page, INSTANCE).getByText("# set at").first();
  assert.ok(!(await route.isVisible()));
  await page.getByRole("switch", { name: "Unfold all" }).check();
  await byId(page, INSTANCE).scrollIntoViewIfNeeded();
  assert.ok(await route.isVisible());
});

test("awkward text stays text, through search and links", async (t) => {
  const page = await open(t, "awkward-text");
  assert.equal(await page.locator("script").count(), 1);
  assert.equal(await page.locator("h1").count(), 1);
  await page.getByRole("searchbox").fill("</pre></details><h1>Title</h1>");
  assert.ok((await shown(page)).includes("null_resource.map_key"));
  await byId(page, "null_resource.map_key").locator("pre a:visible", { hasText: "<h1>" }).click();
  await inView(page.locator(":target"));
  assert.equal(await page.locator("h1").count(), 1);
});

test("the policy lets no other script run", async (t) => {
  const file = path.join(folder, "tampered.html");
  const extra = "<script>document.title = 'ran'</script></body>";
  fs.writeFileSync(file, explain("awkward-text", "--format", "html").replace("</body>", extra));
  const page = await browser.newPage();
  t.after(() => page.close());
  await page.goto(pathToFileURL(file).href);
  assert.match(await page.title(), /^Plan: /);
  assert.ok(await page.getByRole("searchbox").isVisible());
});

test("a narrow window needs no sideways scrolling", async (t) => {
  for (const name of ["aws-deferred-policy", "awkward-text"]) {
    const page = await open(t, name, { viewport: { width: 380, height: 800 } });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 380);
  }
});

for (const flags of [[], ["--full"], ["--no-explain"]]) {
  test(`each diff reads as in the text view ${flags}`, async (t) => {
    for (const name of ["aws-deferred-policy", "every-action", "awkward-text"]) {
      const page = await open(t, name, { flags });
      const diffs = await page.locator(".group[open] pre").evaluateAll((all) => {
        const text = (node) => {
          if (node instanceof Text) return node.data;
          return getComputedStyle(node).display === "none" ? "" : [...node.childNodes].map(text).join("");
        };
        return all.map(text);
      });
      const expected = explain(name, ...flags).replace(/^[ \t^]*\^\n/gm, "");
      assert.ok(diffs.length > 20);
      for (const diff of diffs) assert.ok(expected.includes(diff), `${name} lacks:\n${diff}`);
    }
  });
}
