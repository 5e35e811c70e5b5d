cimport cython
from libc.stdint cimport int64_t

@cython.locals(link=Py_ssize_t, wave=Py_ssize_t, phase=double, rounding=double)
cpdef Py_ssize_t fill_phases(
    const double[:, :, :, ::1] turns, const int64_t[:] world, const double[:, :] places,
    const unsigned char[:, :] wanted, float[:, ::1] phases,
)
