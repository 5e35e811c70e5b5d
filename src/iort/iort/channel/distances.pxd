cimport cython
from libc cimport math

@cython.locals(distance_m="double[:, ::1]", east_m=double, north_m=double, up_m=double)
cpdef pairwise_m(const double[:, :] from_m, const double[:, :] to_m)
