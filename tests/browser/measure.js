// Times a review page: node measure.js PAGE.html SEARCH. Prints the median of five runs, in milliseconds.

const { pathToFileURL } = require("node:url");
const { launch } = require("./chromium.js");

const RUNS = 5;

/** Runs in the page. Each time ends when the frame that shows the result has been drawn. */
async function measure(term) {
  const drawn = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  await drawn();
  const times = { ready: performance.now() };
  const time = async (name, act) => {
    await new Promise((done) => setTimeout(done, 500));
    const start = performance.now();
    act();
    await drawn();
    times[name] = performance.now() - start;
  };
  const click = (selector) => () => document.querySelector(selector).click();
  const type = (value) => () => Object.assign(document.querySelector(".search"), { value }).dispatchEvent(new Event("input"));
  document.querySelector(".changes").scrollIntoView();
  await time("filter", click(".filters input[value=read]"));
  await time("clear the filter", click(".filters input[value=read]"));
  await time("search", type(term));
  await time("clear the search", type(""));
  await time("unfold all", click(".unfold-all"));
  await time("follow a link", click("pre a[href]"));
  return { "first paint": performance.getEntriesByName("first-contentful-paint")[0].startTime, ...times };
}

async function main(file, term) {
  const browser = await launch();
  const runs = [];
  while (runs.length < RUNS) {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    await page.goto(pathToFileURL(file).href);
    runs.push(await page.evaluate(measure, term));
    await page.close();
  }
  await browser.close();
  for (const name of Object.keys(runs[0])) {
    const times = runs.map((run) => run[name]).sort((a, b) => a - b);
    console.log(`${name}: ${Math.round(times[RUNS >> 1])}`);
  }
}

main(...process.argv.slice(2));
