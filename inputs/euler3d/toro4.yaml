# Toro's test 4: two strong shocks collide.
grid:
  n_cell: [400, 1, 1]
boundary: {x: outflow}
euler:
  density: "x < 0.4 ? 5.99924 : 5.99242"
  vx: "x < 0.4 ? 19.5975 : -6.19633"
  pressure: "x < 0.4 ? 460.894 : 46.095"
time:
  method: hancock
  stop_time: 0.035
plot: {prefix: toro4, interval: 0.0035}
