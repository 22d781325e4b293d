// What the top of the page shows, and where in the window. Run it with .ci/browser.

const assert = require("node:assert/strict");
const { test } = require("node:test");
const { byId, caseOf, open, planOfMany, recorded, shown, staysInView } = require("./pages.js");

const PHONE = { width: 390, height: 720 };

/** A harmless stack, one that opens SSH and grants, and one that replaces, in the order of their names. */
const production = () =>
  caseOf("production", {
    "plans/environments/production/app/plan.json": recorded("two-resources"),
    "plans/environments/production/bastion/plan.json": recorded("aws-day-two"),
    "plans/environments/production/db/plan.json": recorded("aws-replace-cascade"),
  });

/** Each link of the chain is replaced because of the one before it. */
function chain(length) {
  const plan = planOfMany(length, () => [{}, {}]);
  const address = (at) => `terraform_data.link_number_${at}_of_a_long_chain`;
  plan.resource_changes = plan.resource_changes.map(({ index: at, change, ...rest }) => {
    const [before, after] = [{ id: `${at}`, triggers_replace: at ? `${at - 1}` : "10.40.11.0/24" }, {}];
    if (at === 0) after.triggers_replace = "10.40.12.0/23";
    const after_unknown = at ? { id: true, triggers_replace: true } : { id: true };
    const replaced = { actions: ["delete", "create"], before, after, after_unknown, replace_paths: [["triggers_replace"]] };
    return { ...rest, address: address(at), name: address(at).split(".")[1], change: { ...change, ...replaced } };
  });
  plan.configuration.root_module.resources = plan.resource_changes.map(({ address: own, mode, type, name }, at) => {
    const references = [`${address(at - 1)}.id`, address(at - 1)];
    const triggers_replace = at ? { references } : { constant_value: "10.40.12.0/23" };
    return { address: own, mode, type, name, provider_config_key: "terraform", expressions: { triggers_replace } };
  });
  return caseOf("chain", { "plan.json": plan });
}

/** The words of each box, and whether all of them are inside it and it is inside the window. */
const boxes = (page) =>
  page.locator(".picture .node").evaluateAll((all) =>
    all.map((node) => {
      const [box, lines] = [node.querySelector("rect").getBoundingClientRect(), [...node.querySelectorAll("text")]];
      const fits = (line) => line.getBoundingClientRect().right <= box.right && line.getBoundingClientRect().bottom <= box.bottom;
      const isWhole = lines.every(fits) && box.right <= node.closest(".picture").getBoundingClientRect().right;
      return { text: lines.map((line) => line.textContent).join(" "), isWhole, width: box.width };
    }),
  );

test("the picture of a long cascade fits 1280 px, with each module and the new value", async (t) => {
  for (const [name, count] of [["aws-replace-cascade", 17], [chain(8), 8]]) {
    const all = await boxes(await open(t, name));
    assert.equal(all.length, count);
    for (const box of all) assert.ok(box.isWhole && box.width > 200 && !box.text.includes("…"), JSON.stringify(box));
    assert.ok(all.some((box) => box.text.includes('"10.40.12.0/23"')));
  }
  const [first] = await boxes(await open(t, "aws-deferred-policy"));
  assert.match(first.text, /module\.service/);
});

test("a shared box names what any of its instances grants", async (t) => {
  const policy = (...Action) => ({ policy: JSON.stringify({ Statement: [{ Effect: "Allow", Action, Resource: "*" }] }) });
  const plan = planOfMany(4, (at) => [policy("s3:GetObject"), policy("s3:GetObject", at === 2 ? "iam:*" : "s3:ListBucket")]);
  for (const change of plan.resource_changes) {
    const provider_name = "registry.terraform.io/hashicorp/aws";
    Object.assign(change, { type: "aws_iam_policy", address: `aws_iam_policy.one[${change.index}]`, provider_name });
  }
  const page = await open(t, caseOf("team", { "plan.json": plan }));
  assert.ok((await boxes(page)).some((box) => box.isWhole && box.text.includes("iam:*")));
});

for (const viewport of [{ width: 1280, height: 800 }, PHONE]) {
  test(`the table of stacks keeps names whole, and ranks and names what opens, at ${viewport.width} px`, async (t) => {
    const page = await open(t, production(), { viewport });
    const names = page.locator(".stacks tbody td:first-child code");
    assert.deepEqual(await names.allInnerTexts(), ["db", "bastion", "app"].map((it) => `environments/production/${it}`));
    for (const name of await names.all()) assert.ok((await name.boundingBox()).height < 25);
    assert.ok(await page.locator("html").evaluate((root) => root.scrollWidth <= root.clientWidth));
    await staysInView(page.locator(".stacks tr", { hasText: "bastion" }).getByText("tcp/22"));
  });
}

test("a stale input that replaces says so in the first screen", async (t) => {
  const page = await open(t, "terragrunt-run");
  await staysInView(page.locator(".stacks tr", { hasText: "terraform_data.member" }).getByText("will replace"));
});

test("the counts and addresses in the table of stacks lead to their entries", async (t) => {
  const page = await open(t, production());
  const row = (name) => page.locator(".stacks tr", { hasText: `production/${name}` });
  await row("bastion").getByRole("link", { name: "aws_security_group.proxy" }).click();
  await staysInView(byId(page, "environments/production/bastion:aws_security_group.proxy"));
  await row("db").getByRole("link", { name: "8 to replace" }).click();
  assert.equal((await shown(page)).length, 8);
  await staysInView(page.locator(".entry:not([hidden])").first());
});

test("on a phone, the first screen has the new permission and what is destroyed", async (t) => {
  const page = await open(t, "aws-deferred-policy", { viewport: PHONE });
  await staysInView(page.locator(".overview code:visible", { hasText: "iam:AttachRolePolicy" }).first());
  await staysInView(page.locator(".notes").getByRole("link", { name: "module.service.aws_s3_bucket.exports" }).first());
  assert.equal(await page.evaluate(() => scrollY), 0);
});

test("the counts and addresses in the overview lead to their entries", async (t) => {
  const page = await open(t, "aws-replace-cascade");
  await page.locator(".notes").getByRole("link", { name: "module.vpc.aws_subnet.private[1]" }).first().click();
  await staysInView(byId(page, "module.vpc.aws_subnet.private/1"));
  await page.locator("h1").getByRole("link", { name: "8 to replace" }).click();
  assert.equal((await shown(page)).length, 8);
  await staysInView(page.locator(".entry:not([hidden])").first());
});

test("a list that counts what it leaves out can be opened", async (t) => {
  const plan = planOfMany(13, () => [{ input: "old" }, { input: "new" }]);
  for (const change of plan.resource_changes) {
    const name = `new_${change.index}`;
    Object.assign(change, { name, address: `terraform_data.${name}`, index: undefined });
    Object.assign(change.change, { actions: ["create"], before: null });
  }
  const page = await open(t, caseOf("thirteen", { "plan.json": plan }));
  const list = page.locator(".notes", { hasText: /and \d+ more/ });
  await list.getByText("Show the whole list").click();
  assert.equal(await list.getByRole("link").count(), 13);
  await staysInView(list.getByRole("link").last());
  assert.doesNotMatch(await list.innerText(), /and \d+ more/);
});
