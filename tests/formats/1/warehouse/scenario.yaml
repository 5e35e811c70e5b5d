version: 1
setting: warehouse
name: warehouse
seed: 0
duration_s: 1.5
slot_s: 0.1
allocator:
  name: dqn
  weights: null
  settings: {}
deployment:
  geofence_m: []
  datum: null
  command_timeout_s: 0.35
  pose_timeout_s: 0.5
  report_timeout_s: 1.0
relay: []
site:
  columns: 100
  rows: 100
  tile_m: 1.0
  rack_pattern: {i: 4, j: 2, columns: 2, rows: 8, aisle_columns: 3, aisle_rows: 3}
  racks: []
  rack_height_m: 2.0
  map: null
  tile_centre_m: null
  wall_clearance_m: null
station: {name: station, x_m: null, y_m: null}
radio:
  rings: 10
  bandwidth_hz: 10000000.0
  noise_dbm_hz: -153.0
  path_loss_exponent: 3.5
  min_distance_m: 1.0
  sinr_threshold_db: 0.0
  tolerated_collisions: 2.0
  max_power_dbm: 23.0
  circuit_power_w: 0.01
  packet_bits: 1000
  packets_per_slot: 1
  wall_loss_db: 0.0
  capacity: {share: 0.2, rounding: up, least_packets: 2, packets: null}
fleet:
  size: 3
  robots: []
  limits: {radius_m: 0.3, max_speed_mps: 1.5, acceleration_mps2: 3.0, lateral_acceleration_mps2: 4.0,
    turn_rate_rad_s: 1.5}
mobility: {speed_mps: 1.0, tasks: random, tolerance_m: 0.15, margin_m: 0.08, stuck_after_steps: 3}
gazebo:
  step_s: null
  real_time_factor: 1.0
  drive: {carrier: velocity}
