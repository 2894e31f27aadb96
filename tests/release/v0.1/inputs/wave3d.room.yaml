grid: {n_cell: [8, 6, 5], hi: [2, 1.5, 1], max_grid_size: 4}
boundary: {x: odd, y: even}
wave: {u: exp(-((x - 0.6)^2 + (y - 0.5)^2 + (z - 0.5)^2) / 0.2), v: sin(pi * x), speed: 2}
time: {stop_time: 0.7}
plot: {every: 5}
history: {every: 4}
