# What real radios reported in one slot, with the robots as in Links. NaN is no fresh report.

int64 slot                          # counts from 0

float64[] applied_cell              # [robot] cell index; -1 for none, or one the scenario lacks
float64[] applied_subchannel        # [robot] subchannel index; -1 for none
float64[] applied_power_w           # [robot] W
float64[] measured_rsrp_dbm         # [robot] dBm, from the cell and subchannel it was given
float64[] measured_sinr_db          # [robot] dB
float64[] measured_throughput_bps   # [robot] bit/s
