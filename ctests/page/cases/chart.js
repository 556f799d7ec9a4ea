// Reading and zooming the timeline.
import assert from 'node:assert/strict';

const CHART = '#timeline .plot';
const readout = (tab) => tab.text(`${CHART} .readout`);
const secondsShown = async (tab, chart = CHART) => (await tab.texts(`${chart} .time`)).map(Number.parseFloat);

// The place of a time, by the labels of the axis, as a reader would find it.
async function placeOf(tab, seconds) {
    const { y } = await tab.box(CHART);
    const labels = await tab.evaluate(
        (chart) =>
            find(`${chart} .time`).map((each) => [
                Number.parseFloat(each.textContent),
                each.getBoundingClientRect().toJSON(),
            ]),
        CHART,
    );
    const [[first, left], [last, right]] = [labels[0], labels.at(-1)].map(([time, box]) => [
        time,
        box.x + box.width / 2,
    ]);
    return { x: left + ((right - left) * (seconds - first)) / (last - first), y };
}

async function assertShows(tab, from, to, chart) {
    const shown = await secondsShown(tab, chart);
    const slack = (to - from) / 5;
    assert(Math.abs(shown[0] - from) <= slack && Math.abs(shown.at(-1) - to) <= slack, `shows ${shown}`);
}

export const chartCases = {
    async 'Tab goes through the page and back, and is trapped nowhere'(tab, open) {
        await open('solver');
        await tab.tabTo(/^Memory of the node/);
        await tab.press('Right', 'Right');
        await tab.tabTo(/^Resident size/);
        assert.equal(await readout(tab), '');
        await tab.tabTo(/^Time inside/);
        await tab.press(['Shift', 'Tab']);
        assert.match(await tab.focused(), /^Calls/);
    },

    async 'hovering over the dot, or just beside it, reads the peak'(tab, open) {
        await open('spike');
        const dot = await tab.box(`${CHART} .peak circle`);
        for (const aside of [0, -4, 4]) {
            await tab.hover({ x: dot.x + aside, y: dot.y });
            assert.match(await readout(tab), /^400\.00 s 900 MiB the peak/);
        }
        await tab.hover({ x: dot.x + 30, y: dot.y });
        assert.match(await readout(tab), / 206 MiB$/);
    },

    async 'a drag zooms all charts, values are read there, and a double click returns'(tab, open) {
        await open('solver');
        await tab.drag(await placeOf(tab, 7.5), await placeOf(tab, 6.5));
        await assertShows(tab, 6.5, 7.5);
        await assertShows(tab, 6.5, 7.5, '#processes .plot');
        // At 6.75 s the ranks have 1,280 MiB and seven eighths of 2,680 MiB more, and mpirun has 4.
        await tab.hover(await placeOf(tab, 6.77));
        assert.match(await readout(tab), /^6\.7\d+ s 3\.544 GiB factor 59% of the limit$/);
        await tab.doubleClick(await tab.box(CHART));
        await assertShows(tab, 0, 12);
    },

    async 'the buttons go to the second around the peak, along, and back'(tab, open) {
        await open('spike');
        await tab.click('button', 'Peak');
        await assertShows(tab, 399.5, 400.5);
        await tab.hover(await placeOf(tab, 400.17));
        assert.match(await readout(tab), new RegExp(` ${200 + (8003 % 7)} MiB$`));
        await tab.click('[aria-label="Later"]');
        await assertShows(tab, 400, 401);
        await tab.click('[aria-label="Zoom out"]');
        await assertShows(tab, 399.5, 401.5);
        await tab.click('button', 'Whole run');
        assert.equal((await tab.texts(`${CHART} .time`))[1], '0:01:00');
    },

    async 'the keyboard alone zooms to the peak, reads each sample, and returns'(tab, open) {
        await open('solver');
        await tab.tabTo(/^Memory of the node/);
        assert.match(await readout(tab), /^7\.00 s 3\.871 GiB the peak factor/);
        await tab.press('p', 'Left');
        await assertShows(tab, 6.5, 7.5);
        assert.match(await readout(tab), /^6\.950 s 3\.806 GiB factor/);
        await tab.press('Right', 'Right');
        assert.match(await readout(tab), /^7\.050 s 3\.871 GiB factor/);
        await tab.press('Escape', 'Home');
        await assertShows(tab, 0, 12);
        assert.match(await readout(tab), /^0\.00 s 4 MiB no region/);
        await tab.press('+', '+');
        await assertShows(tab, 0, 3);
    },

    async 'a long run is thinned, but has every sample around its peak'(tab, open) {
        await open('long');
        assert.match(await tab.text('#timeline header'), /is thinned/);
        await tab.tabTo(/^Memory of the node/);
        await tab.press('p');
        for (let before = 1; before <= 9; before++) {
            await tab.press('Left');
            assert.equal(await readout(tab), `0:33:19.${1000 - 50 * before} ${200 + ((40000 - before) % 7)} MiB`);
        }
    },

    async 'a tap reads a value, which stays when the finger lifts'(tab, open) {
        await open('solver', 390);
        await tab.tap(await tab.box(`${CHART} .peak circle`));
        assert.match(await readout(tab), /3\.871 GiB the peak/);
    },

    async 'a phase has its colour although a launcher runs beside the ranks'(tab, open) {
        await open('solver');
        const colours = new Set();
        for (const [seconds, phase] of [
            [1.5, 'load'],
            [4, 'assemble'],
            [6, 'factor'],
            [10, 'solve'],
        ]) {
            const { x } = await placeOf(tab, seconds);
            const { top } = await tab.box(`${CHART} .baseline`);
            const [area, key] = await tab.evaluate(
                (left, level, name) => [
                    getComputedStyle(document.elementsFromPoint(left, level).find((each) => each.matches('.area')))
                        .fill,
                    getComputedStyle(find('#timeline .legend .named', name)[0].firstChild).backgroundColor,
                ],
                x,
                top - 6,
                phase,
            );
            assert.equal(area, key);
            colours.add(area);
        }
        assert.equal(colours.size, 4);
    },

    async 'the line of a killed job ends at its height, where it died'(tab, open) {
        await open('killed');
        assert.equal(await tab.text(`${CHART} .death text`), 'rank 2 died');
        const death = await tab.box(`${CHART} .death line`);
        const dot = await tab.box(`${CHART} .peak circle`);
        const end = await tab.evaluate((chart) => {
            const ends = find(`${chart} .line`).map((path) =>
                path.getPointAtLength(path.getTotalLength()).matrixTransform(path.getScreenCTM()),
            );
            return ends.map(({ x, y }) => ({ x, y })).sort((a, b) => b.x - a.x)[0];
        }, CHART);
        assert(Math.abs(end.x - death.x) < 3 && Math.abs(end.y - dot.y) < 2, JSON.stringify({ end, death, dot }));
    },
};
