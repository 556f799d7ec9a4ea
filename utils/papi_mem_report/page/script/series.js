// Timelines: arrays of times, values and region numbers. A value holds until the next point, and the last until `end`.

// The reverse of `pack` in packing.c.
export function unpackNumbers(text) {
    const numbers = [];
    for (let at = 0; at < text.length; ) {
        let digit = text.charCodeAt(at++) - 63;
        const sign = digit & 1 ? -1 : 1;
        let size = (digit & 31) >> 1;
        for (let weight = 16; digit & 32; weight *= 32) {
            digit = text.charCodeAt(at++) - 63;
            size += (digit & 31) * weight;
        }
        numbers.push(sign * size);
    }
    return numbers;
}

export function unpackSeries(text, end) {
    const numbers = unpackNumbers(text);
    const series = { times: [], values: [], regions: [], end };
    for (let at = 0, time = 0, kib = 0; at < numbers.length; at += 3) {
        time += numbers[at];
        kib += numbers[at + 1];
        series.times.push(time);
        series.values.push(kib * 1024);
        series.regions.push(numbers[at + 2]);
    }
    return series;
}

// How many points lie before that time.
export function pointsBefore({ times }, time) {
    let low = 0;
    for (let high = times.length; low < high; ) {
        const middle = (low + high) >> 1;
        if (times[middle] < time) low = middle + 1;
        else high = middle;
    }
    return low;
}

// The highest point that holds at any moment from one time to another, or -1.
export function highestPoint(series, from, to) {
    const { times, values } = series;
    if (from > series.end) return -1;
    let at = pointsBefore(series, from);
    let highest = times[at] === from ? at : at - 1;
    for (; at < times.length && times[at] <= to; at++) {
        if (highest < 0 || values[at] >= values[highest]) highest = at;
    }
    return highest;
}

// The timeline in `width` columns, as steps from left to right. Each column has its highest point, so no spike is lost.
export function stepsOf(series, { from, to }, width) {
    const steps = [];
    const perColumn = (to - from) / width;
    for (let left = 0; left < width; left++) {
        const begin = from + left * perColumn;
        const point = highestPoint(series, begin, left === width - 1 ? to : begin + perColumn * 0.999);
        if (point < 0) continue;
        if (steps.at(-1)?.point === point) steps.at(-1).right++;
        else steps.push({ point, left, right: left + 1, value: series.values[point], region: series.regions[point] });
    }
    return steps;
}

// Neighbouring steps of one region, together.
export function runsOf(steps) {
    const runs = [];
    for (const step of steps) {
        if (runs.at(-1)?.region !== step.region) runs.push({ region: step.region, left: step.left, steps: [] });
        runs.at(-1).steps.push(step);
        runs.at(-1).right = step.right;
    }
    return runs;
}

// The least, median and most of some values, or null if there are none.
export function spreadOf(values) {
    if (values.length === 0) return null;
    const sorted = Float64Array.from(values).sort();
    const median = (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
    return { least: sorted[0], median, most: sorted.at(-1), count: sorted.length };
}
