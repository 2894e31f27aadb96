# The single vortex, on 64 x 64 x 8 cells and two more levels.
grid: {n_cell: [64, 64, 8], lo: 0, hi: [1, 1, 0.125]}
amr: {max_level: 2, block: 8, every: 2}
time: {stop_time: 2}
plot: {prefix: vortex, interval: 1}
