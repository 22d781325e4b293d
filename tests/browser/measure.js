// Times a review page in Chromium: node measure.js PAGE.html SEARCH. Prints medians in milliseconds: by the clock,
// and the processor time of the page's main thread, which other work on the machine disturbs less.

const { pathToFileURL } = require("node:url");
const { launch } = require("./launch.js");

const RUNS = 9;

async function measure(page, file, term, record) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  const busy = async () => {
    const { metrics } = await devtools.send("Performance.getMetrics");
    return 1000 * metrics.find(({ name }) => name === "TaskDuration").value;
  };
  const drawn = () => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  const time = async (name, act) => {
    const [before, start] = [await busy(), performance.now()];
    await act();
    await drawn();
    record(`${name}, clock`, performance.now() - start);
    record(`${name}, processor`, (await busy()) - before);
    await drawn();
  };
  const click = (selector) => () => page.evaluate((selector) => document.querySelector(selector).click(), selector);
  // A search waits for further keys, so it is done only when the count changes.
  const enter = (value) =>
    new Promise((done) => {
      new MutationObserver(() => done()).observe(document.querySelector(".status"), { childList: true });
      Object.assign(document.querySelector(".search"), { value }).dispatchEvent(new Event("input"));
    });

  await time("load", () => page.goto(pathToFileURL(file).href, { timeout: 0 }));
  record("first paint, clock", await page.evaluate(() => performance.getEntriesByType("paint").at(-1).startTime));
  const scriptHasRun = () => performance.getEntriesByType("navigation")[0].domContentLoadedEventEnd;
  record("search and filters work, clock", await page.evaluate(scriptHasRun));
  await time("go to the diff", () => page.evaluate(() => document.querySelector(".changes").scrollIntoView()));
  await time("filter", click(".filters input[value=read]"));
  await time("clear the filter", click(".filters input[value=read]"));
  await time("search", () => page.evaluate(enter, term));
  await time("clear the search", () => page.evaluate(enter, ""));
  await time("unfold all", click(".unfold-all"));
  await time("follow a link", click("pre a[href]"));
}

async function main(file, term) {
  const browser = await launch();
  const times = {};
  for (let run = 0; run < RUNS; run++) {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    await measure(page, file, term, (name, time) => (times[name] ??= []).push(time));
    await page.close();
  }
  await browser.close();
  for (const [name, all] of Object.entries(times)) {
    console.log(`${name}: ${Math.round(all.sort((a, b) => a - b)[RUNS >> 1])}`);
  }
}

main(...process.argv.slice(2));
