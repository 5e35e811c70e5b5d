# What one robot's radio driver is asked to apply.

int64 slot                  # counts from 0 at each start of the station

int64 cell_id               # the radio's own id of the cell; -1 when the robot is not served
int64 subchannel            # subchannel index; -1 when the robot is not served
float64 power_w             # W to transmit
