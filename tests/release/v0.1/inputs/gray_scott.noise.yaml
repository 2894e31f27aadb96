grid: {n_cell: [12, 10, 1], hi: [0.12, 0.1, 1], max_grid_size: 6}
gray_scott: {u: "x < 0.05 ? 0.5 : 1", v: "x < 0.05 ? 0.25 : 0", noise: 0.1, seed: 3}
time: {nsteps: 20}
plot: {every: 10}
history: {every: 10}
