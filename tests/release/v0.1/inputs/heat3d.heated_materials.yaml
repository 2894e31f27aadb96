grid: {n_cell: [20, 1, 1]}
boundary: {x: {lo: {neumann: -1}, hi: {robin: {a: 3, b: 2, c: 1}}}}
heat: {initial: 300, diffusivity: 1 + 4 * x, source: "abs(x - 0.3) < 0.1 ? 50 : 0"}
time: {nsteps: 40}
plot: {every: 40}
history: {every: 20}
