# A radio driver's answer to an Assignment: what is really in force, and what it measures.

int64 cell_id -1            # the radio's own id of the cell; -1 for none
int64 subchannel -1         # subchannel index; -1 for none
float64 power_w             # W transmitted
float64[<=1] sinr_db        # dB, if the radio measures it
float64[<=1] throughput_bps # bit/s, if the radio measures it
