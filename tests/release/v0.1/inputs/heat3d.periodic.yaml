grid: {n_cell: [8, 6, 5], max_grid_size: 4}
heat: {initial: 1 + sin(2*pi*x) * cos(2*pi*y) + z^2, diffusivity: 0.5, source: 2}
time: {nsteps: 12}
plot: {prefix: plt, every: 5}
history: {every: 4}
