// time.js BROWSER JOB: prints the seconds from the request for a page until it is drawn, the median of three.
import assert from 'node:assert/strict';
import { Browser } from './browser.js';
import { pageOf } from './jobs.js';
import { Tab } from './tab.js';

const [name, job] = process.argv.slice(2);
const file = pageOf(job);
const seconds = [];

// Each in a new browser, which has compiled nothing yet.
while (seconds.length < 3) {
    const browser = await Browser.start(name);
    const tab = await Tab.open(browser);
    await tab.load(file);
    seconds.push(await tab.evaluate(() => performance.now() / 1000));
    assert.deepEqual(tab.complaints, []);
    assert((await tab.texts('#timeline .line')).length > 0);
    browser.stop();
}
console.log(seconds.sort((a, b) => a - b)[1]);
