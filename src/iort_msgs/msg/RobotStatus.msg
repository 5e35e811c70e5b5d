# The state that a real robot keeps on board.

string robot                # its name
string token                # changes at every start and every order
bool radio_armed            # its driver gets assignments
bool motion_armed           # it gets cmd_vel
bool stopped                # latched until it is cleared
string why_not_motion       # why motion cannot be armed now; empty if it can
