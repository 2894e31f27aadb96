# One octant of a Sedov blast: about unit energy in all, within 0.05 of the origin, in cold gas.
grid:
  n_cell: 64
boundary: {x: reflect, y: reflect, z: reflect}
euler:
  density: 1
  pressure: "x^2 + y^2 + z^2 < 0.05^2 ? 0.4 / (4/3 * pi * 0.05^3) : 1e-5"
time:
  method: hancock
  stop_time: 0.7
plot: {prefix: sedov, interval: 0.1}
history: {file: sedov.csv, every: 10}
