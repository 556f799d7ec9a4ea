// The jobs whose pages are tested and looked at. Times are seconds.
import { execFileSync } from 'node:child_process';
import { cpSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { GIB, MIB, seededRandom, writeRecordings } from './recordings.js';

export const HOSTILE = '</script><img src=x onerror=alert(1)><!--"\'&amp;\u202e\x1b[2J';

const count = (length, make) => Array.from({ length }, (_, at) => make(at));
const ramp = (time, from, to) => Math.max(0, Math.min(1, (time - from) / (to - from)));
const spikeAt = (when) => (time) => MIB * (time === when ? 900 : 200 + (Math.round(time * 20) % 7));
const launcher = (command, more) => ({ pid: 4000, command, sizeAt: () => 4 * MIB, ...more });
const slurm = (job, name, requested) => ({ scheduler: 'slurm', job, job_name: name, requested, requested_per: 'node' });
const phaseAt = (phases, time) => Object.entries(phases).find(([, [from, to]]) => time >= from && time < to)?.[0];

// Rank r peaks at 400 + 20r MiB, and rank 5 at 700, in "factor" from 7 s: 3,960 MiB in all, and 4 for mpirun.
function solver() {
    const phases = { load: [0.5, 2], assemble: [2, 5], factor: [5, 8], solve: [8, 11.5] };
    const ranks = count(8, (rank) => {
        const peak = rank === 5 ? 700 : 400 + 20 * rank;
        const sizeAt = (time) => {
            const elements = time < 5 ? (140 + 8 * rank) * ramp(time, 2, 3.5 + rank / 8) : 0;
            const factors = (peak - 160) * (time < 8 ? ramp(time, 5, 7) : time < 11.5 ? 0.5 : 0);
            return MIB * (20 + 140 * ramp(time, 0.5, 1.8) + elements + factors);
        };
        const command = './solver --mesh wing-fine.msh --steps 40';
        return {
            pid: 4001 + rank,
            rank,
            command,
            begin: 0.1,
            end: 11.9,
            sizeAt,
            regionAt: (time) => phaseAt(phases, time),
        };
    });
    const processes = [launcher('mpirun -n 8 ./solver --mesh wing-fine.msh --steps 40'), ...ranks];
    return { interval: 0.05, duration: 12, limit: 6 * GIB, files: 44 * MIB, nodes: [{ host: 'cn042', processes }] };
}

// Rank 2 is killed at 6.02 s. The launcher then ends the others, of which rank 0 is the largest of all.
function killed() {
    const ranks = count(4, (rank) => ({
        pid: 4001 + rank,
        rank,
        command: './refine --levels 9',
        end: rank === 2 ? 6.02 : 6.3 + rank / 100,
        signal: rank === 2 ? 9 : 15,
        isOomVictim: rank === 2,
        sizeAt: (time) =>
            MIB * (30 + (rank ? 200 : 870) * ramp(time, 0, 1.5) + (rank === 2 ? 440 : 4) * ramp(time, 2, 6) ** 2),
        regionAt: (time) => (time < 2 ? 'read mesh' : 'refine'),
    }));
    const processes = [launcher('mpirun -n 4 ./refine --levels 9', { status: 137 }), ...ranks];
    return {
        interval: 0.05,
        duration: 6.4,
        limit: 2 * GIB,
        facts: slurm(81734, 'wing-refine', 2 * GIB),
        nodes: [{ host: 'cn007', processes }],
    };
}

export const compilerCommand = (unit) =>
    `/usr/lib/gcc/x86_64-linux-gnu/12/cc1plus -quiet ${count(24, (at) => `-I/home/ada/project/lib${at}/include`).join(' ')} -O2 src/unit${unit}.cpp -o unit${unit}.s`;

// Eight at a time. Unit 217 is the largest, at 1,200 MiB.
function build() {
    const random = seededRandom(300);
    const free = count(8, () => 0.2);
    const compilers = count(299, (unit) => {
        const slot = free.indexOf(Math.min(...free));
        const [begin, peak] = [free[slot], unit === 217 ? 1200 : 60 + 500 * random() ** 3];
        const end = begin + 0.5 + peak / 150;
        free[slot] = end;
        const sizeAt = (time) => MIB * (10 + (peak - 10) * ramp(time, begin, end - 0.3));
        return { pid: 5000 + unit, command: compilerCommand(unit), begin, end, sizeAt };
    });
    const processes = [launcher('make -j8 all'), ...compilers];
    return {
        interval: 0.1,
        duration: Math.max(...free) + 0.2,
        total: 16 * GIB,
        nodes: [{ host: 'login1', processes }],
    };
}

// The mesh is finest around the rank at seven tenths, which peaks at 3 GiB.
function climate(nodeCount, ranksOnEach, interval) {
    const random = seededRandom(64);
    const phases = ['dynamics', 'dynamics', 'physics', 'output'];
    const ranks = nodeCount * ranksOnEach;
    const rankOf = (rank) => {
        const distance = Math.abs(rank - Math.floor(0.7 * ranks)) / ranks;
        const peak = distance ? 1100 + 200 * random() + 1400 / (1 + 40 * distance) : 3072;
        const regionAt = (time) => (time < 300 ? 'setup' : phases[Math.floor((time - 300) / 165) % 4]);
        const weights = { setup: 0.5, dynamics: 0.7, physics: 1, output: 0.55 };
        const season = (time) => 1 - Math.abs(Math.floor((time - 300) / 660) - 3) / 20;
        const level = (time) => weights[regionAt(time)] * ramp(time, 0, 240) * season(time);
        // No two samples in a row are equal, so the page gets all the points that it takes.
        const sizeAt = (time) => MIB * (40 + (peak - 40) * level(time)) - 4096 * ((time / interval) % 2);
        return {
            pid: 9000 + rank,
            rank,
            command: '/scratch/ada/bin/climate.x --grid T511 --days 30',
            sizeAt,
            regionAt,
        };
    };
    const nodes = count(nodeCount, (node) => ({
        host: `nid${String(node + 1).padStart(4, '0')}`,
        processes: count(ranksOnEach, (at) => rankOf(node * ranksOnEach + at)),
    }));
    return { interval, duration: 3600, limit: 3 * ranksOnEach * GIB, nodes };
}

// Each of two ranks holds 500 MiB from 2 s on.
function stacks() {
    const main = (line) => ['main', '/src/main.cpp', line];
    const mesh = (line) => [main(12), ['Mesh::load(char const*)', '/src/mesh.cpp', line]];
    const allocation = (mib, stack, allocated = mib) => ({
        kind: 'allocation',
        bytes: mib * MIB,
        allocated: allocated * MIB,
        stack,
    });
    const holders = [
        allocation(200, [...mesh(71), ['build_cells', '/src/mesh.cpp', 18]]),
        allocation(50, [...mesh(74), ['build_faces', '/src/mesh.cpp', 44]]),
        allocation(125, [main(15), ['solve', '/src/solve.f90', 9], ['assemble_matrix', '/src/assemble.f90', 3]]),
        allocation(40, [main(9), ['reserve', '/src/pool.c', 17]], 2000),
        allocation(1, [main(9), ['reserve', '/src/pool.c', 17], [HOSTILE, HOSTILE, 1]]),
        { kind: 'static', name: 'lookup_table', bytes: 64 * MIB },
        { kind: 'allocator', bytes: 20 * MIB },
    ];
    const sizeAt = (time) => MIB * (10 + 490 * ramp(time, 0, 2));
    const processes = count(2, (rank) => ({ pid: 4001 + rank, rank, command: './fem wing.msh', sizeAt }));
    return { interval: 0.05, duration: 3, holders, pictureTime: 2, nodes: [{ host: 'cn042', processes }] };
}

function lone(command, sizeAt, more) {
    const process = { pid: 77, command, sizeAt, regionAt: more.regionAt };
    return {
        interval: 0.05,
        duration: 2,
        ...more,
        nodes: [{ host: more.host ?? 'laptop', processes: [process], last: more.last }],
    };
}

export const JOBS = {
    solver,
    killed,
    build,
    stacks,
    climate: () => climate(64, 8, 30),
    crowd: () => climate(100, 100, 60),
    // One sample of 12,000 is 900 MiB, at 400 s. It is far narrower than a pixel.
    spike: () =>
        lone('python3 train.py', spikeAt(400), {
            duration: 600,
        }),
    // Too long to keep whole: 60,000 samples, which count from 200 to 206 MiB but for one at 2,000 s.
    long: () => lone('./long', spikeAt(2000), { duration: 3000 }),
    leak: () => lone('./server', (time) => MIB * (100 + time), { interval: 1, duration: 900, limit: 2 * GIB }),
    bounded: () => lone('./spiky', () => 100 * MIB, { unproven: 300 * MIB }),
    launcher: () => lone('srun ./solver', () => 8 * MIB, {}),
    unseen: () => lone('sh job.sh', () => 2 * MIB, { last: [`missed ${300 * MIB}`] }),
    hostile: () =>
        lone(HOSTILE, (time) => MIB * (10 + 40 * time), {
            host: HOSTILE,
            regionAt: () => HOSTILE,
            facts: slurm(HOSTILE, HOSTILE, GIB),
        }),
};

// A recorder that is killed at once leaves only its first lines.
export const CUTS = [3, 10, 12, 14, 16, 40].map((lineCount) => {
    JOBS[`cut${lineCount}`] = () => ({ ...killed(), lineCount });
    return `cut${lineCount}`;
});

const BUILD = resolve(process.env.BUILD ?? 'build');
const pages = new Map();

// The path of the page that papi_mem_report writes for a job. A page's path stands for itself.
export function pageOf(name) {
    if (name.endsWith('.html')) return name;
    if (!pages.has(name)) {
        const folder = join(BUILD, 'page/runs', name);
        rmSync(folder, { recursive: true, force: true });
        if (name === 'format1') cpSync('ctests/peak/fixtures/format1', folder, { recursive: true });
        else writeRecordings(folder, JOBS[name]());
        execFileSync(join(BUILD, 'bin/papi_mem_report'), ['--html', `${folder}.html`, folder]);
        pages.set(name, `${folder}.html`);
    }
    return pages.get(name);
}
