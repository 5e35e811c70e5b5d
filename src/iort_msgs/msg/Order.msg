# A change to the state that a real robot keeps on board.

string robot                # its name; empty, for a stop alone, is every robot
string action               # arm_radio, arm_motion, disarm, stop or clear
string token                # to arm or clear: that of its newest RobotStatus, so no old order holds
