cimport cython
from libc cimport math
from libc.stdint cimport int64_t

@cython.locals(r=Py_ssize_t, a=Py_ssize_t, b=Py_ssize_t, reach=double, enters=double, leaves=double)
cpdef count_ruins(
    const double[:, ::1] ruins, const double[:, :] starts, const double[:, :] ends,
    int64_t[:, ::1] counts,
)

cdef double _face(double start, double span, double beyond) noexcept
