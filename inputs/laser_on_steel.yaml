# A laser crosses a stainless steel plate, which absorbs 40 W of it. The track is a plane of symmetry, so this is one half.
# The properties are round figures for such a steel: put in your own.
define:
  T: phi
  power: 40
  radius: 1e-3                      # at which the intensity has fallen to 1/e^2
  speed: 10e-3
  beam: 2*power/(pi*radius^2) * exp(-2*((x - 2e-3 - speed*t)^2 + y^2) / radius^2)
  k_steel: {table: [[300, 15], [1700, 35]]}
  cp_steel: {table: [[300, 480], [1700, 680]]}
grid: {n_cell: [64, 24, 24], hi: [10e-3, 3.75e-3, 2.4e-3]}
boundary:
  x: insulated
  y: insulated
  z:
    lo: {dirichlet: 300}
    hi:
      flux: beam
      convection: {h: 15, ambient: 300}
      radiation: {emissivity: 0.4, ambient: 300}
heat:
  conductivity: k_steel(T)
  capacity: 7900*cp_steel(T)
  initial: 300
  balance: true
time: {method: implicit, accuracy: 0.5, stop_time: 0.6}
history:
  probes: {surface: [5e-3, 0, 2.4e-3], below: [5e-3, 0, 1.4e-3]}
plot:
  interval: 0.1
  units: {length: m, time: s, phi: K}
