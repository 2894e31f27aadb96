grid: {n_cell: [40, 1, 1], max_grid_size: 16}
boundary: {x: outflow}
euler: {density: "x < 0.5 ? 1 : 0.125", pressure: "x < 0.5 ? 1 : 0.1"}
time: {stop_time: 0.2}
plot: {interval: 0.1}
history: {every: 20}
