// Uses the review page as a reviewer would. Run it with .ci/browser.

const assert = require("node:assert/strict");
const { test } = require("node:test");
const { byId, caseOf, explain, inView, open, planOfMany, settled, shown } = require("./pages.js");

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

  await page.evaluate(() => history.back());
  await inView(subnetLink(page));
  await page.waitForFunction(() => document.activeElement.matches("pre a"));
  await page.evaluate(() => history.forward());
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

test("without scripts, links and the switch still work", async (t) => {
  // Playwright cannot turn scripts off in Firefox.
  const edit = (page) => page.replace(/<script.*<\/script>/s, "");
  const page = await open(t, "aws-replace-cascade", { edit, javaScriptEnabled: false, hash: `#${INSTANCE}:arn` });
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
  const edit = (page) => page.replace("</body>", "<script>document.title = 'ran'</script></body>");
  const page = await open(t, "awkward-text", { edit });
  assert.match(await page.title(), /to create/);
  assert.ok(await page.getByRole("searchbox").isVisible());
});

test("a narrow window needs no sideways scrolling", async (t) => {
  for (const name of ["aws-deferred-policy", "awkward-text"]) {
    const page = await open(t, name, { viewport: { width: 380, height: 800 } });
    assert.ok(await page.locator("html").evaluate((root) => root.scrollWidth <= root.clientWidth), name);
  }
});

test("a second link to the same value leads there again, and so does a second count", async (t) => {
  const page = await open(t, "aws-replace-cascade");
  const links = page.locator(`pre a[href="#${SUBNET}:id"]:visible`);
  for (const link of [links.first(), links.last()]) {
    await link.click();
    await inView(page.locator(":target"));
    await page.evaluate(() => scrollTo(0, 0));
  }
  for (const kind of ["replace", "update"]) {
    await page.locator(".counts").getByRole("link", { name: kind }).click();
    await inView(page.locator(`.entry.${kind}`).first());
    await page.evaluate(() => scrollTo(0, 0));
  }
});

test("the page stays where it is while the toolbar is used", async (t) => {
  const page = await open(t, "aws-replace-cascade");
  await page.locator(".changes").evaluate((section) => section.scrollIntoView());
  const top = await settled(page);
  const word = await page.locator(".filters label.replace").boundingBox();
  await page.mouse.click(word.x + word.width / 2, word.y + word.height / 2);
  assert.equal((await shown(page)).length, 8);
  assert.equal(await settled(page), top);
  await page.evaluate(() => scrollBy(0, 900));
  const lower = await settled(page);
  for (const key of ["Tab", "/"]) {
    await page.keyboard.press(key);
    assert.equal(await settled(page), lower, key);
  }
});

test("a toolbar of several rows does not cover what a link leads to", async (t) => {
  const page = await open(t, "aws-replace-cascade", { viewport: { width: 768, height: 900 } });
  await page.locator("nav").getByRole("link", { name: "module.fleet" }).click();
  await inView(byId(page, "module.fleet"));
  await subnetLink(page).click();
  await page.evaluate((id) => (location.hash = id), SUBNET);
  await inView(byId(page, SUBNET));
});

test("a plan's count shows that plan alone, and the index leads to each plan at any width", async (t) => {
  const page = await open(t, "terragrunt-run", { viewport: { width: 900, height: 800 } });
  const everything = await shown(page);
  const count = page.locator(".counts a[data-plan]").last();
  const [plan, number] = [await count.getAttribute("data-plan"), Number(await count.locator("b").innerText())];
  await count.click();
  assert.equal((await shown(page)).length, number);
  await inView(byId(page, plan).locator(".entry:not([hidden])").first());

  await page.evaluate(() => history.back());
  await page.waitForFunction(() => !document.querySelector(".entry[hidden]"));
  assert.deepEqual(await shown(page), everything);
  await page.locator(`nav a[href="#${plan}"]`).click();
  await inView(byId(page, plan).locator("h2"));
});

test("the first screen names the grant, which the picture draws first and on the left", async (t) => {
  const page = await open(t, "aws-deferred-policy");
  await inView(page.locator(".notes code", { hasText: "iam:AttachRolePolicy" }));
  const boxes = await page.locator(".picture .node").evaluateAll((all) =>
    all.map((node) => {
      const [box, name] = ["rect", ".name"].map((part) => node.querySelector(part).getBoundingClientRect());
      const dashes = getComputedStyle(node.querySelector("rect")).strokeDasharray;
      const isCut = name.right > box.right || node.querySelector(".name").textContent.includes("…");
      return { text: node.textContent, left: box.left, top: box.top, dashes, isCut };
    }),
  );
  const grant = boxes.find((box) => box.text.includes("iam:AttachRolePolicy"));
  assert.ok(boxes.every((box) => box.left >= grant.left && box.top >= grant.top && !box.isCut));
  assert.notEqual(boxes.find((box) => box.text.includes("needless")).dashes, grant.dashes);
});

test("a search opens what hides a match, puts the exact address first, and is counted", async (t) => {
  const page = await open(t, "aws-replace-cascade");
  await byId(page, "module.fleet").locator("> summary").click();
  await page.getByRole("searchbox").fill("primary_network_interface_id");
  await byId(page, INSTANCE).getByText("primary_network_interface_id").waitFor();
  const found = await page.locator(".entry.replace:not([hidden])").count();
  assert.equal(await page.locator(".filters .replace data").innerText(), String(found));
  assert.equal(await page.locator(".filters .read data").innerText(), "0");

  await page.getByRole("searchbox").fill("module.vpc.aws_subnet.private[1]");
  const results = await shown(page);
  assert.ok(results.length > 1);
  assert.equal(results[0], SUBNET);
  await page.getByRole("searchbox").fill("");
  assert.equal(await byId(page, "module.fleet").getAttribute("open"), null);
});

test("a failed plan says so first, and a link to nothing says so too", async (t) => {
  const page = await open(t, "errored-plan", { hash: "#terraform_data.elsewhere" });
  assert.match(await page.title(), /^Planning failed/);
  assert.match(await page.locator("h1").innerText(), /^Planning failed/);
  assert.match(await page.getByRole("alert").innerText(), /no entry for terraform_data\.elsewhere/);
});

test("on a phone, a short line is not split by its alignment", async (t) => {
  const page = await open(t, "aws-replace-cascade", { viewport: { width: 380, height: 800 }, hash: `#${SUBNET}:id` });
  const line = byId(page, `${SUBNET}:id`);
  await inView(line);
  assert.match(await line.textContent(), /id {10,}=/);
  assert.match(await line.innerText(), /id =/);
});

test("a large page builds few of its entries, yet finds and shows any", async (t) => {
  const large = caseOf("large", { "plan.json": planOfMany(5000, (at) => [{ input: "" }, { input: `value <${at}>` }]) });
  const page = await open(t, large, { flags: ["--full"], hash: "#terraform_data.one/4000" });
  await inView(byId(page, "terraform_data.one/4000").locator("pre"));
  assert.ok((await page.locator("pre").count()) < 500);
  await page.getByRole("searchbox").fill("value <4999>");
  await page.getByText("1 of 5").waitFor();
  await inView(byId(page, "terraform_data.one/4999").locator("pre"));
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
      // The terminal moves the end of a long line into comments below it, and the page leaves that to the browser.
      const unwrapped = (text) => text.replace(/\s+(# )?/g, " ");
      const expected = unwrapped(explain(name, ...flags).replace(/^[ \t^]*\^\n/gm, ""));
      assert.ok(diffs.length > 20);
      for (const diff of diffs) assert.ok(expected.includes(unwrapped(diff)), `${name} lacks:\n${diff}`);
    }
  });
}
