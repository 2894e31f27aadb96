# A fast laser crosses a steel plate, which absorbs 40 W of it, and two finer levels follow the heat.
# The track is a plane of symmetry, so this is one half.
define:
  power: 40
  radius: 0.4e-3                    # at which the intensity has fallen to 1/e^2
  speed: 0.1
  beam: 2*power/(pi*radius^2) * exp(-2*((x - 1.2e-3 - speed*t)^2 + y^2) / radius^2)
grid: {n_cell: [32, 12, 12], hi: [6.4e-3, 2.4e-3, 2.4e-3]}
boundary:
  x: insulated
  y: insulated
  z: {lo: insulated, hi: {flux: beam}}
heat:
  conductivity: 20
  capacity: 4e6
  initial: 300
  balance: true
time: {method: explicit, stop_time: 0.03}
amr:
  max_level: 2
  refine:
    - {where: z > 2.2e-3 && beam > 1e5}  # The plate has no gradient until the beam has heated it.
    - {gradient: phi, above: 5}
history:
  probes: {surface: [3e-3, 0, 2.4e-3], below: [3e-3, 0, 2.2e-3]}
plot:
  prefix: refined_laser
  interval: 0.005
  units: {length: m, time: s, phi: K}
