// What held the peak, and its flame graph.
import assert from 'node:assert/strict';

const FRAME = '.frames button';

async function partOfWidth(tab, name) {
    return Math.round((100 * (await tab.box(FRAME, name)).width) / (await tab.box('.frames')).width);
}

export const holderCases = {
    async 'the peak is divided by kind of memory and by process'(tab, open) {
        await open('solver');
        assert.deepEqual(await tab.texts('#by-kind li'), ['anonymous 3.828 GiB', 'mapped files 44 MiB']);
        const shares = await tab.texts('#by-process li');
        assert.deepEqual([shares[0], shares.at(-1)], ['rank 5 700 MiB', '3 others 824 MiB']);
    },

    async 'holders are named with their lines, and open to their stacks'(tab, open) {
        await open('stacks');
        assert.match((await tab.texts('#holders tbody tr'))[0], /^build_cells \(mesh\.cpp:18\) .* 400 MiB 40%$/);
        await tab.click('#holders tbody tr', 'reserve (pool.c:17) < main');
        assert.deepEqual(await tab.texts('#holders .stack li'), ['reserve /src/pool.c:17', 'main /src/main.cpp:9']);
        assert.match(await tab.text('#holders .details'), /Resident 80 MiB Allocated 3\.906 GiB/);
        assert.match(await tab.text('#holders .details'), /Held by 2 processes Least in one 40 MiB Most .* rank [01]/);
    },

    async 'a frame of the flame graph is as wide as what it held, and a click widens it'(tab, open) {
        await open('stacks');
        const widths = { 'the peak': 100, main: 83, 'Mesh::load': 50, build_cells: 40, lookup_table: 13 };
        for (const [name, width] of Object.entries(widths)) assert.equal(await partOfWidth(tab, name), width, name);
        await tab.hover(await tab.box(FRAME, 'assemble_matrix'));
        assert.equal(await tab.text('.flame .caption'), '250 MiB, 25% assemble_matrix /src/assemble.f90:3');
        await tab.click(FRAME, 'Mesh::load');
        assert.equal(await partOfWidth(tab, 'build_faces'), 20);
        await tab.click(FRAME, 'the peak');
        assert.equal(await partOfWidth(tab, 'build_faces'), 10);
    },

    async 'the keyboard walks the flame graph, and one Tab leaves it'(tab, open) {
        await open('stacks');
        await tab.tabTo(/^the peak/);
        await tab.press('Down', 'Down', 'Right', 'Right', 'Enter', 'Down');
        assert.match(await tab.text('.flame .caption'), /^2 MiB, <1% <\/script><img src=x /);
        assert.equal(await partOfWidth(tab, 'reserve'), 100);
        await tab.press('Escape');
        assert.equal(await partOfWidth(tab, 'reserve'), 8);
        await tab.press('Tab');
        assert.match(await tab.focused(), /^rank/);
    },
};
