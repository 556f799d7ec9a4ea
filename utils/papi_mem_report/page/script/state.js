// What the reader has chosen: a node, a process, and the stretch of time that all charts show.
import { largestOf, nodes, processes, ranks, run } from './data.js';

export const state = {
    node: run.verdict.node ?? nodes[0],
    process: run.verdict.process ?? largestOf(ranks.length > 1 ? ranks : processes, (process) => process.peak),
    view: { from: 0, to: run.duration },
};

const watchers = [];

export function watch(keys, update) {
    watchers.push({ keys, update });
}

export function change(key, value) {
    state[key] = value;
    for (const { keys, update } of watchers) {
        if (keys.includes(key)) update();
    }
}
