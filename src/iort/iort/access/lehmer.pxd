cimport cython
from libc.stdint cimport int64_t

@cython.final
cdef class Lehmer:
    cdef int64_t[::1] _state

    @cython.locals(product=int64_t, state=int64_t)
    cpdef double uniform(self, Py_ssize_t stream) noexcept
