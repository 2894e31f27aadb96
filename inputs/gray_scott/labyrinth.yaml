# A noisy square of v grows into a labyrinth, in 2D. For 3D, give z cells and a length too.
grid:
  n_cell: [256, 256, 1]
  hi: [2.5, 2.5, 1]
gray_scott:
  u: "max(abs(x - 1.25), abs(y - 1.25)) < 0.1 ? 0.5 : 1"
  v: "max(abs(x - 1.25), abs(y - 1.25)) < 0.1 ? 0.25 : 0"
  noise: 0.1
  seed: 1
  feed: 0.037
  kill: 0.06
time:
  stop_time: 10000
plot: {prefix: labyrinth, interval: 500}
