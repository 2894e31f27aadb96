# A pulse in a closed room, with fixed walls across x and free ones across y and z.
grid:
  n_cell: [128, 96, 64]
  hi: [2, 1.5, 1]
boundary: {x: odd, y: even, z: even}
wave:
  u: exp(-((x - 0.6)^2 + (y - 0.5)^2 + (z - 0.5)^2) / 0.005)
time:
  stop_time: 1
plot: {prefix: pulse, interval: 0.1}
history: {file: pulse.csv, every: 10}
