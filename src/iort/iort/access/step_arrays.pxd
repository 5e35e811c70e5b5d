cimport cython

ctypedef const Py_ssize_t[::1] Indices
ctypedef const double[::1] Values

cdef double _MOST_BPS

@cython.locals(robots=Py_ssize_t, cells=Py_ssize_t, robot=Py_ssize_t, own=Indices, flow_bps=Values)
cpdef tuple checked_arrays(shape, gain, cell, power_w, cell_power_w, away, offered_bps)
cpdef checked_floats(name, values, shape)
