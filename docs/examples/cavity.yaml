# The lid-driven cavity at a Reynolds number of 100, run until it is steady.
grid: {n_cell: [32, 32, 1]}
cavity: {viscosity: 0.01}
time: {stop_time: 100}
plot: {prefix: cavity, interval: 5, staggered: true}
history:
  file: cavity.csv
  interval: 0.5
  probes:                       # Ghia, Ghia and Shin (1982) have:
    back: [0.5, 0.4531, 0]      # u = -0.21090
    rise: [0.2344, 0.5, 0]      # v = 0.17527
    fall: [0.8047, 0.5, 0]      # v = -0.24533
