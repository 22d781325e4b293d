// Where things stand in the window after a search, a switch, a reload or a link. Run it with .ci/browser.

const assert = require("node:assert/strict");
const { test } = require("node:test");
const pages = require("./pages.js");
const { byId, caseOf, clickInPlace, hasFocus, open, planOfMany, recorded, settled, shown, staysInView } = pages;

const INSTANCE = "module.fleet.aws_instance.node/worker-1";
const SUBNET = "module.vpc.aws_subnet.private/1";
const PHONE = { width: 390, height: 720 };

const heading = (page, id) => byId(page, id).locator("> summary");
const search = (page, text) => page.getByRole("searchbox").fill(text);

/** Each of the first 300 instances names the last, and each has a value that is folded. */
function large() {
  const values = (at) => {
    const note = at < 300 ? "terraform_data.one[999]" : "";
    return [`old ${at}`, `new ${at} ${note}`].map((input) => ({ input, zone: "kept-zone" }));
  };
  return caseOf("many", { "plan.json": planOfMany(1000, values) });
}

/** Scrolls until an entry's heading stands just below the toolbar. */
async function read(page, id) {
  for (let round = 0; round < 3; round++) {
    await byId(page, id).evaluate((entry) => entry.scrollIntoView());
    await settled(page);
  }
  return staysInView(heading(page, id));
}

for (const viewport of [{ width: 1280, height: 800 }, PHONE]) {
  test(`an exact address is the first match, and in the window, at ${viewport.width} px`, async (t) => {
    const page = await open(t, large(), { viewport });
    await read(page, "terraform_data.one/40");
    await page.keyboard.press("/");
    await page.keyboard.type("terraform_data.one[999]");
    await page.getByText("301 of ").waitFor();
    assert.equal((await shown(page))[0], "terraform_data.one/999");
    await staysInView(heading(page, "terraform_data.one/999"));
    await staysInView(byId(page, "terraform_data.one/999").locator("pre"));
    await clickInPlace(page.locator(".filters input[value=update]"));
    await staysInView(heading(page, "terraform_data.one/999"));
  });

  test(`/ and Esc return to the entry and the link that had the focus, at ${viewport.width} px`, async (t) => {
    const page = await open(t, "aws-replace-cascade", { viewport });
    const top = await read(page, INSTANCE);
    const link = byId(page, INSTANCE).locator(".why a").first();
    await link.evaluate((it) => it.focus({ preventScroll: true }));
    for (const text of ["", "sns_topic"]) {
      await page.keyboard.press("/");
      await page.keyboard.type(text);
      await settled(page);
      await page.keyboard.press("Escape");
      assert.ok(Math.abs((await staysInView(heading(page, INSTANCE))) - top) < 3);
      assert.ok(await hasFocus(link));
    }
  });
}

test("each match in a run names its stack", async (t) => {
  const page = await open(t, "terragrunt-run");
  await search(page, "terraform_data.owner");
  const first = page.locator(".entry:not([hidden]) > summary");
  await staysInView(first.first());
  const named = await first.evaluateAll((all) => all.map((it) => [it.parentElement.id.split(":")[0], it.innerText]));
  assert.ok(named.length > 1);
  for (const [stack, text] of named) assert.ok(text.includes(stack), `${text} lacks ${stack}`);
});

test("a search finds an output, and an address with an attribute", async (t) => {
  const page = await open(t, "aws-replace-cascade");
  const changed = Object.entries(recorded("aws-replace-cascade").output_changes);
  const [output] = changed.find(([, change]) => change.actions[0] !== "no-op");
  await search(page, `output.${output}`);
  await staysInView(heading(page, "output"));
  for (const attribute of ["id", "cidr_block", "vpc_id"]) {
    await search(page, `module.vpc.aws_subnet.private[1].${attribute}`);
    assert.equal((await shown(page))[0], SUBNET);
    await staysInView(heading(page, SUBNET));
  }
  assert.match(await byId(page, SUBNET).innerText(), /vpc_id/);
  await search(page, "module.vpc.aws_subnet.private[1].no_such_attribute");
  assert.deepEqual(await shown(page), []);
});

test("a match is unfolded however many come before it", async (t) => {
  const page = await open(t, large());
  await search(page, "kept-zone");
  await page.getByText("1000 of ").waitFor();
  await settled(page);
  await read(page, "terraform_data.one/900");
  await staysInView(byId(page, "terraform_data.one/900").locator("pre > span", { hasText: "kept-zone" }));
});

test("a match that runs across a hole is unfolded and marked", async (t) => {
  const page = await open(t, "aws-deferred-policy");
  // From the end of a hole into the text after it, in a line that only the unfolded form has.
  const across = await page.locator("pre > .full var").evaluateAll((holes) => {
    const texts = holes.map((it) => it.textContent.slice(-12) + (it.nextSibling?.data ?? "").match(/^\S*/)[0]);
    const isFolded = (text, at) => !holes[at].closest("pre").innerText.includes(text);
    const at = texts.findIndex((text, at) => text.length > 16 && isFolded(text, at));
    return { text: texts[at], id: holes[at].closest(".entry").id };
  });
  await search(page, across.text);
  await read(page, across.id);
  assert.ok((await byId(page, across.id).innerText()).includes(across.text));
  assert.ok((await page.evaluate(() => [...CSS.highlights.get("found")].map(String))).includes(across.text));
});

test("the switches and filters keep the entry that is being read", async (t) => {
  const page = await open(t, "aws-replace-cascade");
  const top = await read(page, INSTANCE);
  for (const control of [".headings", ".unfold-all", ".filters input[value=replace]"]) {
    // The page may get too short for it to stand where it stood.
    await clickInPlace(page.locator(control));
    await staysInView(heading(page, INSTANCE));
    await clickInPlace(page.locator(control));
    assert.ok(Math.abs((await staysInView(heading(page, INSTANCE))) - top) < 3, control);
  }
  // This one hides it, so the next entry takes its place until the filter is gone.
  await clickInPlace(page.locator(".filters input[value=update]"));
  await staysInView(heading(page, "module.fleet.aws_security_group.this"));
  await clickInPlace(page.locator(".filters input[value=update]"));
  await staysInView(heading(page, INSTANCE));
});

test("from the middle of an entry, Unfold all keeps the line and Headings only shows the heading", async (t) => {
  const page = await open(t, "aws-replace-cascade", { hash: `#${INSTANCE}:subnet_id` });
  const line = byId(page, `${INSTANCE}:subnet_id`);
  await staysInView(line);
  await line.evaluate((it) => scrollBy(0, it.getBoundingClientRect().top - document.querySelector(".toolbar").offsetHeight - 10));
  await clickInPlace(page.locator(".unfold-all"));
  await staysInView(line);
  await clickInPlace(page.locator(".headings"));
  await staysInView(heading(page, INSTANCE));
  await clickInPlace(page.locator(".headings"));
  await staysInView(line);
});

test("a reload keeps the entry, the filter and the switches", async (t) => {
  const page = await open(t, large(), { hash: "#terraform_data.one/5" });
  await staysInView(heading(page, "terraform_data.one/5"));
  for (const control of [".unfold-all", ".filters input[value=update]"]) await clickInPlace(page.locator(control));
  await settled(page);
  const top = await read(page, "terraform_data.one/700");
  await heading(page, "terraform_data.one/700").evaluate((it) => it.focus({ preventScroll: true }));
  await page.reload();
  assert.ok(Math.abs((await staysInView(heading(page, "terraform_data.one/700"))) - top) < 3);
  assert.ok(await hasFocus(byId(page, "terraform_data.one/700")));
  assert.equal(await page.locator(".toolbar input:checked").count(), 2);
});

test("a link may spell an address as Terraform does, or be percent-encoded", async (t) => {
  const address = 'module.fleet.aws_instance.node["worker-1"]';
  const links = [
    ["module.vpc.aws_subnet.private[1]", SUBNET],
    [address, INSTANCE],
    [encodeURIComponent(address), INSTANCE],
    [encodeURIComponent(INSTANCE), INSTANCE],
    [`${address}.subnet_id`, `${INSTANCE}:subnet_id`],
    ["module.vpc.aws_subnet.private", SUBNET],
  ];
  const page = await open(t, "aws-replace-cascade", { hash: `#${links[0][0]}` });
  await staysInView(byId(page, SUBNET));
  for (const [link, id] of links.slice(1)) {
    await page.evaluate((link) => (scrollTo(0, 0), (location.hash = link)), link);
    await staysInView(byId(page, id));
    assert.equal(await page.locator(":target").getAttribute("id"), id);
    assert.equal(await page.getByRole("alert").count(), 0);
  }
  for (const link of ["module.vpc.aws_subnet.private[7]", "100%"]) {
    await page.evaluate((link) => (location.hash = link), link);
    await page.getByRole("alert").getByText(`no entry for ${link}.`).waitFor();
  }
});

test("a link without a stack's name shows the address in each stack", async (t) => {
  const page = await open(t, "terragrunt-run", { hash: "#terraform_data.owner" });
  await staysInView(page.locator(":target"));
  assert.ok((await shown(page)).filter((id) => id.endsWith(":terraform_data.owner")).length > 1);
});

test("the count of shown entries holds after a link under a filter, and after Back", async (t) => {
  const page = await open(t, "aws-replace-cascade");
  const count = async () => Number.parseInt(await page.getByRole("status").innerText());
  await page.getByRole("checkbox", { name: "update" }).check();
  const filtered = await shown(page);
  const link = byId(page, "aws_iam_policy.operators").locator(`pre a[href="#${INSTANCE}:arn"]:visible`);
  await link.click();
  await staysInView(byId(page, `${INSTANCE}:arn`));
  assert.equal(await count(), (await shown(page)).length);
  await page.evaluate(() => history.back());
  await staysInView(link);
  assert.deepEqual(await shown(page), filtered);
  assert.equal(await count(), filtered.length);
});

test("a second link to one value takes the focus along", async (t) => {
  const page = await open(t, "aws-replace-cascade");
  const links = page.locator(`pre a[href="#${SUBNET}:id"]:visible`);
  for (const link of [links.last(), links.first()]) {
    await link.focus();
    await page.keyboard.press("Enter");
    await staysInView(byId(page, `${SUBNET}:id`));
    await page.keyboard.press("Tab");
    assert.ok(await hasFocus(byId(page, SUBNET)));
  }
});

test("Ctrl+click on a Link that was used is left to the browser, and the page stays", async (t) => {
  const page = await open(t, "aws-replace-cascade", { hash: `#${SUBNET}` });
  await staysInView(byId(page, SUBNET));
  await page.evaluate(() => scrollBy(0, -100));
  const before = await settled(page);
  const tab = page.context().waitForEvent("page");
  await page.keyboard.down("Control");
  await clickInPlace(byId(page, SUBNET).getByRole("link", { name: "Link", exact: true }));
  await page.keyboard.up("Control");
  await (await tab).close();
  assert.equal(await settled(page), before);
});
